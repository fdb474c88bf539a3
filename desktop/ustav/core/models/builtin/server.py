"""This child process serves a GGUF file. A crash here costs a message and not the window.

It reads its orders from one line of standard input, which keeps the key out of the process list, and
prints its progress and then its address. It ends when that pipe closes, as it does however the parent dies.
"""

import json
import os
from pathlib import Path
from typing import NoReturn

SERVE_FLAG = "--serve-builtin-model"
LOADED, READY = "ustav-model-loaded ", "ustav-model-ready "
# The prompt is read in batches, and progress and Stop happen only between two of them.
BATCH_TOKENS = 128
# A chat stays read while a subagent or a summary has the model. llama.cpp would keep up to 8 GB.
OTHER_PROMPTS_MIB = 1024
# A hybrid model such as Qwen3.5 can go back only to one of these, and each takes about 50 MiB.
CHECKPOINTS = 8
LOG_ERRORS_ONLY = 1
_BLOCK_BYTES = 64 << 20


def _read_from_disk(path: Path) -> None:
    """llama.cpp tells nothing of its progress. It finds the file in the system's cache after this."""
    size, block = path.stat().st_size, bytearray(_BLOCK_BYTES)
    with path.open("rb", buffering=0) as file:
        while file.readinto(block):
            os.write(1, f"{LOADED}{100 * file.tell() // size}\n".encode())


def serve() -> NoReturn:
    import xllamacpp

    with os.fdopen(0, "rb") as lifeline:
        orders = json.loads(lifeline.readline())
        params = xllamacpp.CommonParams()
        params.model.path = orders["path"]
        params.chat_template = orders["template"]
        params.n_ctx = orders["context"]
        params.n_batch = params.n_ubatch = BATCH_TOKENS
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = orders["threads"]
        params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [orders["key"]]
        params.ui = params.endpoint_slots = False
        params.cache_ram_mib, params.n_ctx_checkpoints = OTHER_PROMPTS_MIB, CHECKPOINTS
        params.slot_save_path = orders["saved"]
        for name, value in orders["sampling"].items():
            setattr(params.sampling, name, value)
        params.verbosity = LOG_ERRORS_ONLY
        try:
            _read_from_disk(Path(orders["path"]))
            server = xllamacpp.Server(params)
            os.write(1, f"\n{READY}{server.listening_address}\n".encode())
        except (RuntimeError, OSError):
            os._exit(1)
        lifeline.read()
        # A normal exit would wait for the answer in progress.
        os._exit(0)
