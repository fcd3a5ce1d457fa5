"""Runs two turns of sdk-minimal with Harness's Python client, and prints how each ended.

Given the argument "named", it tells the client where the program is. Otherwise the client looks for itself.
"""

import sys

import deepseek_dsh
from deepseek_harness import DeepSeekHarness  # type: ignore  # Only the test's own environment has it.

dsh_bin = deepseek_dsh.dsh_bin() if "named" in sys.argv else None
with DeepSeekHarness(dsh_bin=dsh_bin, dsh_home="~/.dsh", profile="sdk-minimal") as harness:
    for prompt in ("Begin", "Go on"):
        result = harness.run(prompt, session_id="kept")
        print(result.finish_reason, result.final_response)
