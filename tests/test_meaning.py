import json

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from tests.support.home import run
from tests.support.mail import OWEN, PRIYA, letter

MEANINGS = {"[UNK]": (0.01, 0, 0), "van": (0, 1, 0), "vehicle": (0, 1, 0), "oak": (0, 0, 1)}


def tiny_model(folder):
    """A real ONNX graph, which looks each word up in a table."""
    table = numpy_helper.from_array(np.array(list(MEANINGS.values()), np.float32), "table")
    ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, None])
    vectors = helper.make_tensor_value_info("vectors", TensorProto.FLOAT, [1, None, 3])
    graph = helper.make_graph([helper.make_node("Gather", ["table", "input_ids"], ["vectors"])], "g", [ids], [vectors])
    graph.initializer.append(table)
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]), folder / "m.onnx")
    model = {"type": "WordLevel", "vocab": {word: n for n, word in enumerate(MEANINGS)}, "unk_token": "[UNK]"}
    tokenizer = {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "Whitespace"}, "model": model}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


def test_other_words_find_it_and_operators_still_hold(home, tmp_path):
    home.receive(letter(PRIYA, "The van is stuck.", subject="one"), letter(OWEN, "The oak came.", subject="two"))
    assert home.found("vehicle trouble") == []
    run("semantic", "--model", tiny_model(tmp_path), "--wait")
    assert (home.found("vehicle trouble"), home.found("vehicle trouble from:owen")) == (["one"], [])
    run("semantic", "--off")
    assert home.found("vehicle trouble") == []
