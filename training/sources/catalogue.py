"""The repositories, their pinned commits, and the only files that are read from each."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from training.sources import readers
from training.sources.readers import Reader


@dataclass(frozen=True)
class Source:
    """One repository at one commit."""

    repository: str
    commit: str
    licence: str
    sets: tuple[str, ...] = ()
    """The sets that have rows here."""
    files: Mapping[str, Reader] = field(default_factory=dict)
    """The files that hold those rows."""
    copies: Mapping[str, str] = field(default_factory=dict)
    """Files kept whole: each name in the data folder, and its path here. `.gz` compresses it."""


_NONE_STATED = "none stated"
_SPLITS = ("train", "dev", "test")
_JOKES = tuple(f"twss/{split}" for split in _SPLITS)
_MEDQUAD_DOCUMENTS = {
    "1_CancerGov_QA": "0000005_1 0000005_2 0000014_1 0000014_2 0000019_2 0000022_1 0000024_8 "
    "0000034_1",
    "4_MPlus_Health_Topics_QA": "0000216 0000334 0000401 0000490 0000808 0000809 0000810 0000913 "
    "0000929 0000939 0000940",
    "5_NIDDK_QA": "0000015 0000034 0000061 0000119 0000186 0000195 0000196 0000198 0000206 "
    "0000207 0000208 0000214 0000219",
    "7_SeniorHealth_QA": "0000058 0000067",
    "9_CDC_QA": "0000339",
}

SOURCES = (
    Source(
        "tansaku/twss",
        "049a89adc47c55d8809486657a4046e9b5cc2c60",
        "none stated; included there by Kiddon and Brun's permission",
        _JOKES,
        {
            "data/twssstories.txt": readers.joke_lines,
            "data/tfln.onesent.txt": readers.other_lines("tfln"),
            "data/usaquotes.txt": readers.other_lines("wikiquote"),
            "data/fml.txt": readers.fml_stories,
        },
    ),
    Source(
        "DanielRapp/twss.js",
        "6f07bb4715168e82c8741ef4c44f5018490cd743",
        "none stated for the data",
        _JOKES,
        {"data/Positive_Prompts_TS.js": readers.javascript_jokes},
    ),
    Source(
        "sengupta/twss",
        "69269b58bc1c388f53b181ecb7c5d6ee5ee8c03f",
        "none stated for the data",
        _JOKES,
        {"twss/positive.txt": readers.joke_lines},
    ),
    Source(
        "tejas1995/IsThatWhatSheSaid",
        "0a8a427393d28f97679f0bb9f49daa82ca0c782f",
        _NONE_STATED,
        _JOKES,
        {"data/TWSS_sents.txt": readers.joke_lines},
    ),
    Source(
        "azizmb/TWSS",
        "663d7e078dd45b779c6cf25bc9e43c0ef938f949",
        _NONE_STATED,
        ("twss/noisy_positives",),
        {"corpa/twss.csv": readers.quoted_jokes},
    ),
    Source(
        "mattsnyder/twss",
        "548d954cd528400f0ee88e74e1a9143e0d5e4d53",
        _NONE_STATED,
        ("twss/noisy_positives",),
        {"data/twss.txt": readers.tweeted_jokes},
    ),
    Source(
        "nbertagnolli/counsel-chat",
        "e202e19c5002482f4f6631af754c276dd9adf7f2",
        "MIT",
        ("corpora/adult_advice",),
        dict.fromkeys(
            ("data/20200325_counsel_chat.csv", "data/counselchat-data.csv"), readers.counsel_chat
        ),
    ),
    Source(
        "abachaa/MedQuAD",
        "577bd37b96c02d1833b2c9eed2de9f96964e96cb",
        "CC BY 4.0",
        ("corpora/adult_advice",),
        {
            f"{folder}/{document}.xml": readers.medquad
            for folder, documents in _MEDQUAD_DOCUMENTS.items()
            for document in documents.split()
        },
    ),
    Source(
        "nltk/nltk_data",
        "5db857e6f7df11eabb5e5665836db9ec8df07e28",
        "Brown is for non-commercial use",
        copies={"corpora/brown.zip": "packages/corpora/brown.zip"},
    ),
    Source(
        "UniversalDependencies/UD_English-EWT",
        "15d613d8447b3478787d4c278730a1e48a945efb",
        "CC BY-SA 4.0",
        copies={
            f"corpora/en_ewt-ud-{split}.conllu.gz": f"en_ewt-ud-{split}.conllu" for split in _SPLITS
        },
    ),
    Source(
        "ElsaScola/Sarcasm-Detection-with-Natural-Language-Processing-and-Deep-Learning",
        "2b2379147e7e1f37b4d66ab13a1007deccc04181",
        "citation requested (Misra and Arora)",
        tuple(f"sarcasm/headlines_{split}" for split in _SPLITS),
        dict.fromkeys(
            ("data/train.csv", "data/val.csv", "data/test.csv"),
            readers.labelled_table("headline", "is_sarcastic"),
        ),
    ),
    Source(
        "iabufarha/iSarcasmEval",
        "dfc708b53bde1bb571abfb5692f63231c2232195",
        "MIT",
        ("sarcasm/isarcasm_train", "sarcasm/isarcasm_test"),
        {
            "train/train.En.csv": readers.isarcasm_training,
            "test/task_A_En_test.csv": readers.labelled_table("text", "sarcastic"),
        },
    ),
    Source(
        "EducationalTestingService/sarcasm",
        "a3cf26d81909cc4801b2fd77faf3287ec9e7372d",
        _NONE_STATED,
        (
            *("sarcasm/reddit_train", "sarcasm/reddit_test"),
            *("sarcasm/twitter_train", "sarcasm/twitter_test"),
        ),
        {
            f"{site}/sarcasm_detection_shared_task_{site}_{part}.jsonl": readers.figlang
            for site in ("reddit", "twitter")
            for part in ("training", "testing")
        },
    ),
    Source(
        "soraby/sarcasm2",
        "d14f736803d0720ca7f2df84b9f71b45d5b45777",
        "citation requested (Oraby et al., 2016)",
        ("sarcasm/forum",),
        {
            f"sarcasm_v2/{kind}-sarc-notsarc.csv": readers.labelled_table("text", "class", "sarc")
            for kind in ("GEN", "HYP", "RQ")
        },
    ),
    Source(
        "Le-Wi-Di/le-wi-di.github.io",
        "45d7b06e4c36b59472d6bdf9281f7f1e395eb0e0",
        "CSC is MIT upstream; none stated for MultiPICo",
        ("sarcasm/csc", "sarcasm/multipico"),
        {
            f"LeWiDi_3-2025/{corpus}/{corpus}_{split}.json": reader
            for corpus, reader in (("CSC", readers.csc), ("MP", readers.multipico))
            for split in ("dev", "test")
        },
    ),
    Source(
        "haroldrubio/CS685_Sarcasm",
        "c3c7715ab8405ea59fec5f4c64fb09805100c548",
        _NONE_STATED,
        ("sarcasm/sarc_politics",),
        dict.fromkeys(("pol_tok/train_pol.txt", "pol_tok/test_pol.txt"), readers.sarc),
    ),
    Source(
        "ShirCohen1/Stress_Analysis_in_Social_Media",
        "9ef1d8d4259d9f731d29fd952b9a735662f44a40",
        _NONE_STATED,
        ("sensitive/dreaddit",),
        dict.fromkeys(
            ("dreaddit-train.csv", "dreaddit-test.csv"), readers.labelled_table("text", "label")
        ),
    ),
    Source(
        "sinmaniphel/py_isear_dataset",
        "948f4cf80161ea28e6dc5bfb4ad729f21ff47723",
        "none stated for the data",
        ("sensitive/isear",),
        {"isear.csv": readers.isear},
    ),
)
