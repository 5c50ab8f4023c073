"""Small random models with real tokenizers, made without a download."""

import re

import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

TEXT = [
    "The plane landed on the runway, and the pilot thanked the crew.",
    "A line meets the plane at one point; every angle of the figure is equal.",
    "The post office carried the mail over the river to the bank in 1850.",
    "Jackdaws love my big sphinx of quartz? Yes! It's a well-known fact.",
]
ARCHITECTURES = {"wordpiece": "bert", "bpe": "roberta", "unigram": "xlm-roberta"}


def make_tokenizer(kind, text=TEXT):
    if kind == "wordpiece":
        names = {"pad": "[PAD]", "unk": "[UNK]", "cls": "[CLS]", "sep": "[SEP]", "mask": "[MASK]"}
        tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
        tokenizer.normalizer = normalizers.BertNormalizer()
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        # The WordPiece trainer breaks ties at random, so the vocabulary is spelled out.
        words = {word for word, _ in tokenizer.pre_tokenizer.pre_tokenize_str(" ".join(text).lower())}
        letters = set("".join(words))
        entries = [*names.values(), *sorted(words | letters), *(f"##{c}" for c in sorted(letters))]
        tokenizer.model = models.WordPiece({entry: i for i, entry in enumerate(entries)}, unk_token="[UNK]")
        tokenizer.add_special_tokens(list(names.values()))
    else:
        names = {"cls": "<s>", "pad": "<pad>", "sep": "</s>", "unk": "<unk>", "mask": "<mask>"}
        if kind == "bpe":
            tokenizer = Tokenizer(models.BPE())
            tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
            trainer = trainers.BpeTrainer(
                vocab_size=400,
                special_tokens=list(names.values()),
                initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
                show_progress=False,
            )
            tokenizer.train_from_iterator(text, trainer)
        else:
            # The Unigram trainer also differs from run to run. Short words are whole, and long ones are in pieces.
            words = re.findall(r"\w+", " ".join(text))
            pieces = {"▁", *"".join(text).replace(" ", "")}
            pieces |= {f"▁{word[:6]}" for word in words} | {word[6:] for word in words if word[6:]}
            entries = [*((name, 0.0) for name in names.values()), *((piece, -5.0) for piece in sorted(pieces))]
            tokenizer = Tokenizer(models.Unigram(entries, unk_id=list(names).index("unk")))
            tokenizer.normalizer = normalizers.Sequence([normalizers.Nmt(), normalizers.NFKC()])
            tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
            tokenizer.add_special_tokens(list(names.values()))
    sep, cls = ((names[role], tokenizer.token_to_id(names[role])) for role in ("sep", "cls"))
    wrap = processors.RobertaProcessing if kind == "bpe" else processors.BertProcessing
    tokenizer.post_processor = wrap(sep, cls)
    roles = {f"{role}_token": name for role, name in names.items()}
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **roles)


def make_model(folder, kind="wordpiece", *, architecture=None, text=TEXT, seed=0, dtype="float32", **shape):
    """Save a four-layer masked language model with a 64-piece window in `folder`, and return it."""
    transformers.logging.disable_progress_bar()
    tokenizer = make_tokenizer(kind, text)
    sizes = {"hidden_size": 64, "num_hidden_layers": 4, "num_attention_heads": 4, "intermediate_size": 128}
    config = transformers.AutoConfig.for_model(
        architecture or ARCHITECTURES[kind],
        vocab_size=len(tokenizer),
        max_position_embeddings=64,
        pad_token_id=tokenizer.pad_token_id,
        **sizes | shape,
    )
    torch.manual_seed(seed)
    model = transformers.AutoModelForMaskedLM.from_config(config)
    with torch.no_grad():
        for name, weight in model.named_parameters():
            if weight.ndim == 1:  # fresh biases and gains are 0 and 1, which would hide their misuse
                weight += 0.05 * torch.randn_like(weight)
            elif "value" in name or "attention.output" in name or "word_embeddings" in name:
                weight *= 6  # so that a word's vector depends on its context
    model.to(getattr(torch, dtype)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
