"""A GGUF file of a few kilobytes that llama.cpp really runs. Its only answer is “OK”."""

import gguf
import numpy as np

WIDTH = 32
PLAIN_TEMPLATE = "{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}assistant: "


def write_tiny_model(path, context=4096):
    tokens = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
    kinds = gguf.TokenType
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(context)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(tokens)
    writer.add_token_scores([0.0] * len(tokens))
    writer.add_token_types([kinds.UNKNOWN, kinds.CONTROL, kinds.CONTROL, *[kinds.BYTE] * 256])
    writer.add_chat_template(PLAIN_TEMPLATE)

    # The layer adds nothing, so each token depends on the last alone: anything → O → K → the end.
    o, k, end = tokens.index("<0x4F>"), tokens.index("<0x4B>"), tokens.index("</s>")
    states = np.zeros(len(tokens), int)
    states[[o, k]] = 1, 2
    output = np.zeros((len(tokens), WIDTH), np.float32)
    output[[o, k, end], [0, 1, 2]] = 50
    writer.add_tensor("token_embd.weight", np.eye(WIDTH, dtype=np.float32)[states])
    writer.add_tensor("output.weight", output)
    for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
        writer.add_tensor(f"{name}.weight", np.ones(WIDTH, np.float32))
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        writer.add_tensor(f"blk.0.{name}.weight", np.zeros((WIDTH, WIDTH), np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def builtin(path):
    return [{"name": "Tiny", "provider": "builtin", "model": str(path)}]
