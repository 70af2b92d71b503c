"""The pretrained models that Rotstift uses, each fixed to one revision so that grades can be reproduced."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Pretrained:
    """A published model at one revision.

    `sha256` is that of the tokenizer's file followed by the weights. `layers` is how many layers are run.
    """

    name: str
    revision: str
    sha256: str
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
    "407c848fd5bb7b395601ff230a9215391f1d81eb855fed5469af8c0c35a2e365",
    480,
    "compares the meaning of answers",
    layers=12,
)
MASKED_MODELS = {
    "de": Pretrained(
        "deepset/gbert-base",
        "d50cb1df9660ff2de1af8a5362d322b3d5a1a28a",
        "7603358ca93403a05066e3dce93970e80d529b60bd301a8ff2e09f150898b2d7",
        443,
        "judges German grammar",
        # Of its twelve layers, the ninth shows grammar errors best.
        layers=9,
        tokenizer="vocab.txt",
    ),
    "en": Pretrained(
        "FacebookAI/roberta-base",
        "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
        "9813d19e174bd89a1e1e1556b7549be2bda020940457fcb0f3712538ca3b1267",
        500,
        "judges English grammar",
        layers=9,
    ),
    "es": Pretrained(
        "FacebookAI/xlm-roberta-base",
        "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
        "d573bffdb081cbacc950b6fe42a2098597d8ff61540829d615be03719567e106",
        1125,
        "judges Spanish grammar",
        layers=9,
    ),
}
TRAINING_MODEL = Pretrained(
    "distilbert/distilbert-base-german-cased",
    "6f96562de9886779ce7d48810dff8f5c4afb6d0b",
    "8716f4a18304fe6f186acea6a88b0f7994819c8cc86addd086696b6b6042691c",
    270,
    "is where the training of the scorer “neural” starts",
    layers=6,
)
SPEECH_MODELS = {
    "tiny": Pretrained(
        "openai/whisper-tiny",
        "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
        "019ebe4e48bcf5f55a8f231609e26e019fa9db5bfb31e1827000958ceb229414",
        154,
        "transcribes recordings",
        layers=4,
    ),
    "base": Pretrained(
        "openai/whisper-base",
        "e37978b90ca9030d5170a5c07aadb050351a65bb",
        "0526fe54ee0b579dc0db439ff3466a47da95c9b125dfc32162d648c0d268ef0c",
        293,
        "transcribes recordings",
        layers=6,
    ),
    "small": Pretrained(
        "openai/whisper-small",
        "973afd24965f72e36ca33b3055d56a652f456b4d",
        "4eb30200542108f13f4569e0307431cec6cd3f158b39317808d8684d88367958",
        970,
        "transcribes recordings",
        layers=12,
    ),
}
# What grading and scoring need.
WORKING_MODELS = (SENTENCE_MODEL, *MASKED_MODELS.values())
MODELS = {model.name: model for model in (*WORKING_MODELS, TRAINING_MODEL, *SPEECH_MODELS.values())}
