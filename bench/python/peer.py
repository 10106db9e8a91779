"""Times a peer's script inside the interpreter: peer.py SCRIPT_AS_JSON.

It prints an empty lap once it is set up, then one line for each timed lap.
"""

import json
import resource
import sys
import time


def executor(language):
    if language == "sql":
        import duckdb

        return duckdb.connect().execute
    scope = {}
    return lambda code: exec(code, scope)


def peak_bytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def forget_peak():
    if sys.platform == "linux":
        with open("/proc/self/clear_refs", "w") as refs:
            refs.write("5")


def main(script):
    execute = executor(script["language"])
    execute(script["setup"])
    forget_peak()
    print("{}", flush=True)
    for lap in range(script["laps"]):
        if lap:
            execute(script["reset"])
        start = time.perf_counter()
        execute(script["timed"])
        seconds = time.perf_counter() - start
        print(json.dumps({"seconds": seconds, "peak_bytes": peak_bytes()}), flush=True)
    if script["save"]:
        execute(script["save"])


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
