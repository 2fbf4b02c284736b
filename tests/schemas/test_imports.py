"""The schemas serve programs that never normalize."""

import subprocess
import sys


def test_reading_a_feed_does_not_load_onnxruntime():
    program = """
import sys
from durula.schemas.feeds import reader_for
print(reader_for("json")(b'{"text": "slm"}').text, "onnxruntime" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "slm False\n"
