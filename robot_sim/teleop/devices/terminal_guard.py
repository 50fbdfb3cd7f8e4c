"""A script that restores the terminal on its standard output once its standard input ends."""

import ast
import os
import sys
import termios

if __name__ == "__main__":
    before, local_flags, reset_sequence = ast.literal_eval(sys.argv[1])
    sys.stdin.buffer.read()
    os.write(1, reset_sequence)
    # A shell that was quicker has set up the terminal for its own prompt, which must stay.
    now = termios.tcgetattr(1)
    if now[3] == local_flags and now[6][termios.VSUSP] != before[6][termios.VSUSP]:
        termios.tcsetattr(1, termios.TCSANOW, before)
