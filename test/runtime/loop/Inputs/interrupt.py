"""interrupt.py TRIGGER:SIGNAL,... PROGRAM [ARGUMENT...]

Runs the program and copies its output. Sends each signal in turn, after the next line that holds
its trigger. A lone "-" sends none. Then says how the program ended.
"""
import signal
import subprocess
import sys

steps = [step.split(":") for step in sys.argv[1].split(",") if step != "-"]
signal.signal(signal.SIGINT, signal.SIG_DFL)  # a test may have been started with it ignored
with subprocess.Popen(sys.argv[2:], stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                      text=True) as program:
    assert program.stdout
    for line in program.stdout:
        print(line, end="")
        if steps and steps[0][0] in line:
            program.send_signal(signal.Signals[steps.pop(0)[1]])
status = program.returncode
print(f"ended by {signal.Signals(-status).name}" if status < 0 else f"exited with {status}")
