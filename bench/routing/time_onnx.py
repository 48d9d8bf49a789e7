"""Exports the model in a folder to ONNX, and times it on one thread.

Each line of stdin is a JSON list of token ids, and is answered with nanoseconds.
"""

import json
import sys
import time
import warnings

import numpy as np
import onnxruntime
import torch
from transformers import AutoModel


class Encoder(torch.nn.Module):
    def __init__(self, folder: str) -> None:
        super().__init__()
        self.model = AutoModel.from_pretrained(folder, dtype=torch.float32, attn_implementation="eager")

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.model(input_ids=ids, attention_mask=torch.ones_like(ids)).last_hidden_state


def open_session(folder: str) -> onnxruntime.InferenceSession:
    example = (torch.ones(1, 8, dtype=torch.long),)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            Encoder(folder).eval(), example, "model.onnx", input_names=["ids"], dynamic_axes={"ids": {1: "tokens"}}, dynamo=False
        )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession("model.onnx", options, providers=["CPUExecutionProvider"])


if __name__ == "__main__":
    session = open_session(sys.argv[1])
    for line in sys.stdin:
        inputs = {"ids": np.array([json.loads(line)], dtype=np.int64)}
        began = time.perf_counter_ns()
        session.run(None, inputs)
        print(time.perf_counter_ns() - began, flush=True)
