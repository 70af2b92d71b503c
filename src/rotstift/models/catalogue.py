"""The pretrained models that Rotstift uses, each fixed to one revision so that grades can be reproduced."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Pretrained:
    """`layers` is how many of the model's layers are run."""

    name: str
    revision: str
    weights_sha256: str
    megabytes: int
    purpose: str
    layers: int
    tokenizer: str = "tokenizer.json"

    @property
    def folder_name(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def files(self) -> tuple[str, ...]:
        return "config.json", self.tokenizer, "tokenizer_config.json", "model.safetensors"


SENTENCE_MODEL = Pretrained(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    480,
    "compares the meaning of answers",
    layers=12,
)
MASKED_MODELS = {
    "de": Pretrained(
        "deepset/gbert-base",
        "d50cb1df9660ff2de1af8a5362d322b3d5a1a28a",
        "1c3d31aa6461261d8714a4ba57033437dba5afce502be1faaa068368132461fe",
        443,
        "judges German grammar",
        # Of its twelve layers, the ninth shows grammar errors best.
        layers=9,
        tokenizer="vocab.txt",
    ),
}
TRAINING_MODEL = Pretrained(
    "distilbert/distilbert-base-german-cased",
    "6f96562de9886779ce7d48810dff8f5c4afb6d0b",
    "764a3ad5aa5f599cd1a93619eba403fb1cce7ad61b5abefd0e2bc129bc34ded5",
    270,
    "is where the training of the scorer “neural” starts",
    layers=6,
)
# What grading and scoring need.
WORKING_MODELS = (SENTENCE_MODEL, *MASKED_MODELS.values())
MODELS = {model.name: model for model in (*WORKING_MODELS, TRAINING_MODEL)}
