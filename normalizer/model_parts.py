"""The parts of a bundle, opened. No option changes them, so normalizers can share them."""

from pathlib import Path

from .bundle import format1
from .bundle.lexicon import Lexicon
from .bundle.manifest import FORMAT_VERSION, SHIPPED, BundleError, read_manifest
from .bundle.pieces import Pieces
from .steps import evidence, questions
from .steps.fallback import Fallback
from .steps.sentence_model import SentenceModel

# What the graphs are told, in order. A bundle's manifest has the lists that it was trained with.
FEATURES = {"fallback": list(evidence.FEATURES), **questions.FEATURES}


class ModelParts:
    def __init__(self, folder: Path) -> None:
        manifest = read_manifest(folder)
        self.id: str = manifest["model_id"]
        seq2seq = (folder / "seq2seq.onnx").read_bytes()
        if manifest["format_version"] == FORMAT_VERSION:
            self.lexicon = Lexicon.open(folder)
        else:
            self.lexicon = format1.open_lexicon(folder, Lexicon.open(SHIPPED))
            folder, manifest = SHIPPED, read_manifest(SHIPPED)
        if manifest.get("features") != FEATURES:
            raise BundleError(f"{folder} was trained with other features than this release gives its models")
        self.fallback = Fallback(self.lexicon, Pieces.open(folder), seq2seq, (folder / "fallback.onnx").read_bytes())
        self.sentences = SentenceModel((folder / "tokens.onnx").read_bytes(), (folder / "sentences.onnx").read_bytes())
