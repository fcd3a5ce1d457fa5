"""Give one task to the sdk-minimal profile, and print what the agent does.

    python3 minimal.py WORKSPACE "fix the failing test"

It needs only dsh on PATH. The profile has no sandbox: use a container.
"""

import json
import subprocess
import sys
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any


def events(frames: Iterable[str]) -> Iterator[dict[str, Any]]:
    """Yield the session's events until it is idle."""
    for line in frames:
        frame = json.loads(line)
        if "error" in frame:
            sys.exit(frame["error"]["message"])
        if frame.get("method") == "session.event":
            yield frame["params"]["event"]
        elif frame.get("method") == "session.status" and frame["params"]["status"] == "idle":
            return
    sys.exit("dsh ended before the task did")


def main(workspace: str, task: str) -> None:
    """Run the task, and fail unless its turn completes."""
    requests: list[tuple[str, dict[str, Any]]] = [
        ("initialize", {"cwd": str(Path(workspace).resolve()), "provider": "deepseek-official", "model": "deepseek-flash"}),
        ("session/prompt", {"sessionId": f"session-{uuid.uuid4().hex}", "contentBlocks": [{"type": "text", "text": task}]}),
    ]
    command = ["dsh", "--profile", "sdk-minimal"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as dsh:
        for number, (method, params) in enumerate(requests):
            print(json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}), file=dsh.stdin, flush=True)
        for event in events(dsh.stdout or ()):
            data = event["data"]
            if event["type"] == "tool/call":
                print(json.dumps([data["name"], data["arguments"]]), file=sys.stderr)
            elif event["type"] == "assistant/message":
                print(*(block["text"] + "\n" for block in data["message"]["content"] if block["type"] == "text"), sep="", end="")
            elif event["type"] == "turn/end" and data["reason"]["kind"] != "completed":
                sys.exit(json.dumps(data["reason"]))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
