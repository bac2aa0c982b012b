await dump(7);
