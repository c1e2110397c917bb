"""Writes a BERT token classifier from the Hugging Face hub as a folder that transformers.js loads.

Usage: ner_to_onnx.py MODEL FOLDER. It builds the graph itself, since the usual exporter needs PyTorch.
"""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

model, folder = sys.argv[1], Path(sys.argv[2])
(folder / "onnx").mkdir(parents=True)
shutil.copy(hf_hub_download(model, "config.json"), folder / "config.json")
pieces = Path(hf_hub_download(model, "vocab.txt")).read_text(encoding="utf-8").removesuffix("\n").split("\n")
vocabulary = {piece: number for number, piece in enumerate(pieces)}
tokenizer = {
    "added_tokens": [
        {"id": vocabulary[mark], "content": mark, "special": True} for mark in ("[CLS]", "[SEP]", "[PAD]")
    ],
    "normalizer": {"type": "BertNormalizer", "clean_text": True, "handle_chinese_chars": True, "lowercase": False},
    "pre_tokenizer": {"type": "BertPreTokenizer"},
    "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 101], "sep": ["[SEP]", 102]},
    "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": True},
    "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##", "vocab": vocabulary},
}
(folder / "tokenizer.json").write_text(json.dumps(tokenizer))
tokens = {f"{name}_token": f"[{name.upper()}]" for name in ("unk", "sep", "pad", "cls", "mask")}
settings = {"tokenizer_class": "BertTokenizer", "do_lower_case": False, "model_max_length": 512, **tokens}
(folder / "tokenizer_config.json").write_text(json.dumps(settings))
config = json.loads((folder / "config.json").read_text())
weights = load_file(hf_hub_download(model, "model.safetensors"))
nodes: list[onnx.NodeProto] = []
constants: list[TensorProto] = []


def constant(value: object, dtype: type = np.float32) -> str:
    constants.append(numpy_helper.from_array(np.asarray(value, dtype), f"constant{len(constants)}"))
    return constants[-1].name


def op(kind: str, *inputs: str, **attributes: object) -> str:
    nodes.append(helper.make_node(kind, inputs, [f"value{len(nodes)}"], **attributes))  # type: ignore[arg-type]
    return str(nodes[-1].output[0])


def dense(x: str, name: str) -> str:
    return op("Add", op("MatMul", x, constant(weights[f"{name}.weight"].T)), constant(weights[f"{name}.bias"]))


def norm(x: str, name: str) -> str:
    scale, shift = (constant(weights[f"{name}.LayerNorm.{part}"]) for part in ("weight", "bias"))
    return op("LayerNormalization", x, scale, shift, epsilon=config["layer_norm_eps"])


def embedding(name: str, ids: str) -> str:
    return op("Gather", constant(weights[f"bert.embeddings.{name}_embeddings.weight"]), ids)


heads = config["num_attention_heads"]
width = config["hidden_size"] // heads
zero, one = constant(0, np.int64), constant(1, np.int64)
places = op("Range", zero, op("Gather", op("Shape", "input_ids"), one), one)
x = op("Add", op("Add", embedding("word", "input_ids"), embedding("position", places)), embedding("token_type", zero))
x = norm(x, "bert.embeddings")
for number in range(config["num_hidden_layers"]):
    layer = f"bert.encoder.layer.{number}"
    split = constant([0, 0, heads, width], np.int64)
    query, key, value = (
        op("Transpose", op("Reshape", dense(x, f"{layer}.attention.self.{part}"), split), perm=order)
        for part, order in (("query", [0, 2, 1, 3]), ("key", [0, 2, 3, 1]), ("value", [0, 2, 1, 3]))
    )
    # One text at a time has no padding, and so needs no mask.
    attention = op("Softmax", op("Mul", op("MatMul", query, key), constant(width**-0.5)), axis=-1)
    mixed = op("Transpose", op("MatMul", attention, value), perm=[0, 2, 1, 3])
    joined = op("Reshape", mixed, constant([0, 0, -1], np.int64))
    x = norm(op("Add", x, dense(joined, f"{layer}.attention.output.dense")), f"{layer}.attention.output")
    inner = op("Gelu", dense(x, f"{layer}.intermediate.dense"))
    x = norm(op("Add", x, dense(inner, f"{layer}.output.dense")), f"{layer}.output")
nodes.append(helper.make_node("Identity", [dense(x, "classifier")], ["logits"]))

given = helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["batch", "tokens"])
logits = helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["batch", "tokens", "labels"])
graph = helper.make_graph(nodes, "ner", [given], [logits], constants)
onnx.save(
    helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9), folder / "onnx/model.onnx"
)
