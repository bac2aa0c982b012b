// server.js CERTIFICATE COMMAND...: runs the command beside two of node's servers, for HTTP/2 and for
// HTTP/1.1 over TLS. The command finds them in HTTP2_PORT and HTTPS_PORT.
const { spawn } = require('child_process');
const { once } = require('events');
const fs = require('fs');
const http2 = require('http2');
const https = require('https');

const block = Buffer.alloc(65536, 'x');
let poured = 0;
let connection; // the latest to the HTTP/2 server

function pour(response) {
    do poured += block.length;
    while (response.write(block));
    response.once('drain', () => pour(response));
}

function handle(request, response) {
    response.on('error', () => {});
    if (request.url === '/reset') {
        response.write('short', () => response.stream.destroy(new Error('on purpose')));
    } else if (request.url === '/cut') {
        response.write('short', () => setImmediate(() => connection.destroy()));
    } else if (request.url === '/endless') {
        pour(response);
    } else if (request.url === '/poured') {
        response.end(String(poured));
    } else if (request.url === '/farewell') {
        const socket = request.socket;
        response.end('1', () => socket.end());
    } else {
        response.end(request.httpVersion);
    }
}

async function main() {
    const pem = fs.readFileSync(process.argv[2]);
    const servers = [http2.createSecureServer, https.createServer].map((create) =>
        create({ key: pem, cert: pem }, handle).listen(0, '127.0.0.1'));
    servers[0].on('secureConnection', (socket) => (connection = socket));
    await Promise.all(servers.map((server) => once(server, 'listening')));
    const [HTTP2_PORT, HTTPS_PORT] = servers.map((server) => server.address().port);
    const env = { ...process.env, HTTP2_PORT, HTTPS_PORT, no_proxy: '*' };
    const child = spawn(process.argv[3], process.argv.slice(4),
        { env, stdio: 'inherit', timeout: 120000, killSignal: 'SIGKILL' });
    const [status] = await once(child, 'exit');
    process.exit(status ?? 1);
}

main();
