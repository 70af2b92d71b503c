"""The pretrained models that Rotstift runs, each fixed to one revision so that grades can be reproduced."""

from dataclasses import dataclass

FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


@dataclass(frozen=True)
class Pretrained:
    name: str
    revision: str
    weights_sha256: str
    megabytes: int
    purpose: str

    @property
    def folder_name(self) -> str:
        return self.name.rpartition("/")[2]


SENTENCE_MODEL = Pretrained(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    480,
    "compares the meaning of answers",
)
MASKED_MODELS = {
    "de": Pretrained(
        "distilbert/distilbert-base-german-cased",
        "6f96562de9886779ce7d48810dff8f5c4afb6d0b",
        "764a3ad5aa5f599cd1a93619eba403fb1cce7ad61b5abefd0e2bc129bc34ded5",
        270,
        "judges German grammar",
    ),
}
MODELS = {model.name: model for model in (SENTENCE_MODEL, *MASKED_MODELS.values())}
