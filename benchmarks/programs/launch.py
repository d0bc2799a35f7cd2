"""Run a command, and write what it used to a file: launch.py FILE COMMAND...

A process starts with its parent's peak memory on its account, so the parent must be one as small as this.
"""

import os
import sys
import time

if __name__ == "__main__":
    started = time.perf_counter()
    _, status, used = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
    with open(sys.argv[1], "w") as file:
        print(used.ru_utime + used.ru_stime, time.perf_counter() - started, used.ru_maxrss, file=file)
    sys.exit(os.waitstatus_to_exitcode(status))
