struct input {
    int (*next_byte)(void);
};

int count_lines(struct input *input);
