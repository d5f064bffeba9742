"""Runs a server on a pseudo-terminal, which Wine takes for a COM port: com_port.py LINK SERVER"""

import os
import pty
import sys
import tty

link, server = sys.argv[1:]
near, far = pty.openpty()
tty.setraw(far)
# While the server holds the far side too, the terminal outlasts each host.
os.set_inheritable(far, True)
os.symlink(os.ttyname(far), link)
os.dup2(near, 0)
os.dup2(near, 1)
os.execv(server, [server])
