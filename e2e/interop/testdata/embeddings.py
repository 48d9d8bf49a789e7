"""Prints the token ids and vectors that sentence-transformers gives.

Arguments: the most tokens, then models' folders. Stdin is a JSON list of texts.
"""

import json
import sys

import torch
from sentence_transformers import SentenceTransformer


def encode(folder: str, texts: list[str], most: int) -> list[dict[str, list[int] | list[float]]]:
    model = SentenceTransformer(folder, device="cpu", model_kwargs={"dtype": torch.float32})
    model.max_seq_length = most
    vectors = model.encode(texts, batch_size=1, normalize_embeddings=True)
    return [
        {"ids": model.tokenize([text])["input_ids"][0].tolist(), "vector": vector.tolist()}
        for text, vector in zip(texts, vectors)
    ]


if __name__ == "__main__":
    given: list[str] = json.load(sys.stdin)
    json.dump([encode(folder, given, int(sys.argv[1])) for folder in sys.argv[2:]], sys.stdout)
