"""Reading files in a child process, where a crash or a hang costs only one file."""
