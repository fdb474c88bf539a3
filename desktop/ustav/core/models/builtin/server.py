"""This child process serves a GGUF file. A crash here costs a message and not the window.

It reads its orders from one line of standard input, which keeps the key out of the process list, and
prints its address. It ends when that pipe closes, as it does however the parent dies.
"""

import json
import os
from typing import NoReturn

SERVE_FLAG = "--serve-builtin-model"
READY = "ustav-model-ready "
# The prompt is read in batches, and progress and Stop happen only between two of them.
BATCH_TOKENS = 128
LOG_ERRORS_ONLY = 1


def serve() -> NoReturn:
    import xllamacpp

    with os.fdopen(0, "rb") as lifeline:
        orders = json.loads(lifeline.readline())
        params = xllamacpp.CommonParams()
        params.model.path = orders["path"]
        params.n_ctx = orders["context"]
        params.n_batch = params.n_ubatch = BATCH_TOKENS
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = orders["threads"]
        params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [orders["key"]]
        params.ui = params.endpoint_slots = False
        # By default up to 8 GB of earlier prompts are kept beside the present one.
        params.cache_ram_mib = 0
        params.verbosity = LOG_ERRORS_ONLY
        try:
            server = xllamacpp.Server(params)
            os.write(1, f"\n{READY}{server.listening_address}\n".encode())
        except (RuntimeError, OSError):
            os._exit(1)
        lifeline.read()
        # A normal exit would wait for the answer in progress.
        os._exit(0)
