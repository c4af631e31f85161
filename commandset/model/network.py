"""The pointer network: an encoder embeds each word, and a decoder emits tokens and pointers (Rongali et al., 2020).

Words are embedded from character n-grams or by a pretrained encoder. Both embedders also return an order-independent
pooled embedding, from which a linear classifier predicts the tool. That classifier and the decoder fail on different
texts, so their ensemble is more accurate, and less confident where they disagree.

Submodule and parameter attribute names are keys in caller.safetensors, so they must not change.
"""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, embedding, gelu, layer_norm, pad

from commandset.errors import InputError, quote_value
from commandset.runtime.grammar import OutputVocabulary
from commandset.runtime.preprocessing import SHAPE_FEATURE_COUNT

HIDDEN_SIZE = 160
NGRAM_EMBEDDING_SIZE = 96
ENCODER_BLOCK_COUNT = 3
DROPOUT = 0.1
_ENCODER_HEADS, _DECODER_HEADS = 4, 2
_MAX_DISTANCE = 12  # Relative word positions are clamped to this distance.
_MASKED_LOGIT = -1e4
_POOLED_SIZE = 16
_POOLED_SCALE = 0.5  # Slows the tool classifier's learning, so that it does not become overconfident.
_BIGRAM_BUCKETS = 2**15  # Word bigrams are hashed into this many embeddings.
_BIGRAM_HASH_PRIME = 7919

# Some other model types in transformers download compiled kernels or additional models while loading.
SUPPORTED_MODEL_TYPES = ("albert", "bert", "camembert", "distilbert", "electra", "mpnet", "roberta", "xlm-roberta")
_MAX_PRETRAINED_LAYERS = 100
_LAYER_INDEX_PATTERN = re.compile(r"\.layer\.(\d+)\.")
_EXAMPLE_MODEL_ID = "sentence-transformers/all-MiniLM-L6-v2"
# The attention implementation is fixed, because a config could otherwise select a kernel on the Hub.
_SAFE_LOAD_KWARGS: dict[str, Any] = {"trust_remote_code": False, "attn_implementation": "eager", "dtype": torch.float32}


def disable_padding_and_truncation(tokenizer: Any) -> Any:
    """Return `tokenizer` without the fixed-length padding or truncation that it may have been saved with."""
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def _remove_pooler(encoder: Any) -> Any:
    """Return `encoder` without its pooler, because only the token embeddings are used."""
    if hasattr(encoder, "pooler"):
        encoder.pooler = None
    return encoder


def count_frozen_layers(encoder: Any) -> int:
    """Return the number of lower layers of `encoder` that training does not update."""
    return int(encoder.config.num_hidden_layers // 3)


def _validate_model_type(model_type: str) -> None:
    if model_type not in SUPPORTED_MODEL_TYPES:
        raise ValueError(f"model_type must be one of {', '.join(SUPPORTED_MODEL_TYPES)}, got {model_type}")


def load_pretrained_encoder(model_name: str) -> tuple[Any, Any]:
    """Load the encoder and `tokenizers.Tokenizer` of `model_name`, a directory or Hub id, without running its code."""
    from transformers import AutoConfig, AutoModel, AutoTokenizer

    try:
        _validate_model_type(AutoConfig.from_pretrained(model_name, trust_remote_code=False).model_type)
        encoder = AutoModel.from_pretrained(model_name, use_safetensors=True, **_SAFE_LOAD_KWARGS)
        tokenizer = AutoTokenizer.from_pretrained(model_name, trust_remote_code=False).backend_tokenizer
    except Exception as error:  # The loaders' exceptions have no common base class.
        raise InputError(
            f"this could not be loaded as a pretrained encoder ({quote_value(str(error), 300)}). Specify a directory "
            f"or a Hub id with safetensors weights, such as {_EXAMPLE_MODEL_ID}.",
            model_name,
        ) from None
    # Freezing the embeddings and lower layers keeps words absent from training aligned with the other words.
    for name, weight in encoder.named_parameters():
        layer = _LAYER_INDEX_PATTERN.search(name)
        weight.requires_grad_(int(layer[1]) >= count_frozen_layers(encoder) if layer else "embeddings" not in name)
    # Most rows are seen only once, so there is little overfitting to prevent, and dropout takes 10% of the time.
    for module in encoder.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    return _remove_pooler(encoder), disable_padding_and_truncation(tokenizer)


def create_encoder_from_config(settings: Mapping[str, Any], *, max_bytes: int) -> Any:
    """Create an untrained encoder from the untrusted `settings`, unless its weights would exceed `max_bytes`."""
    from transformers import AutoConfig, AutoModel

    _validate_model_type(settings["model_type"])
    config = AutoConfig.for_model(**{key: value for key, value in settings.items() if key[0] != "_"})
    if config.num_hidden_layers > _MAX_PRETRAINED_LAYERS:
        raise ValueError(f"its encoder has over {_MAX_PRETRAINED_LAYERS} layers")
    with torch.device("meta"):  # Allocates no memory.
        meta_encoder = _remove_pooler(AutoModel.from_config(config, **_SAFE_LOAD_KWARGS))
    if sum(weight.nbytes for weight in meta_encoder.parameters()) > max_bytes:
        raise ValueError("its encoder is larger than its weights file")
    return _remove_pooler(AutoModel.from_config(config, **_SAFE_LOAD_KWARGS))


class CharNgramEmbedder(nn.Module):
    pooled_size = _POOLED_SIZE

    def __init__(self, ngram_count: int, hidden_size: int) -> None:
        super().__init__()
        self.grams = nn.Embedding(1 + ngram_count, NGRAM_EMBEDDING_SIZE, padding_idx=0)
        self.bag_grams = nn.Embedding(1 + ngram_count, _POOLED_SIZE, padding_idx=0)
        self.bag_pairs = nn.Embedding(_BIGRAM_BUCKETS, _POOLED_SIZE)
        with torch.no_grad():
            self.grams.weight.mul_(0.05)
            self.bag_grams.weight.zero_()
            self.bag_pairs.weight.zero_()
        self.project = nn.Linear(NGRAM_EMBEDDING_SIZE, hidden_size)

    def forward(self, word_ids: Tensor, ngram_ids: Tensor) -> tuple[Tensor, Tensor]:
        # The large epsilon prevents a word with few known n-grams from being scaled up to unit variance.
        word_vectors = layer_norm(self.grams(ngram_ids).sum(1), (NGRAM_EMBEDDING_SIZE,), eps=0.01)
        states = embedding(word_ids, self.project(dropout(word_vectors, DROPOUT, self.training)))
        unigram_ids = ngram_ids[:, 0][word_ids]  # A word's first n-gram is the whole word.
        bigram_ids = (pad(unigram_ids[:, :-1], (1, 0)) * _BIGRAM_HASH_PRIME + unigram_ids) % _BIGRAM_BUCKETS
        features = embedding(word_ids, self.bag_grams(ngram_ids).sum(1)) + 2 * self.bag_pairs(bigram_ids)
        return states, _POOLED_SCALE * (features * (word_ids > 0).unsqueeze(-1)).sum(1)


class PretrainedEmbedder(nn.Module):
    def __init__(self, pretrained: Any, hidden_size: int) -> None:
        super().__init__()
        self.pretrained, self.pooled_size = pretrained, pretrained.config.hidden_size
        self.project = nn.Linear(2 * self.pooled_size, hidden_size)

    def forward(self, subword_ids: Tensor, first_subword_indices: Tensor) -> tuple[Tensor, Tensor]:
        is_subword = subword_ids >= 0
        layers = self.pretrained(
            input_ids=subword_ids.clamp(min=0), attention_mask=is_subword.long(), output_hidden_states=True
        ).hidden_states
        # The frozen layers still represent words that are absent from the training rows.
        frozen_states = layers[count_frozen_layers(self.pretrained)].detach().float()
        projected = self.project(dropout(torch.cat([layers[-1].float(), frozen_states], -1), DROPOUT, self.training))
        states = projected.gather(1, first_subword_indices.unsqueeze(-1).expand(-1, -1, projected.shape[-1]))
        return states, layer_norm((frozen_states * is_subword.unsqueeze(-1)).sum(1), (self.pooled_size,))


def _get_relative_positions(origins: Tensor, length: Any) -> Tensor:
    """Return the offset of each of `length` words from each of `origins`, as an index into a position bias table."""
    offsets = torch.arange(length, device=origins.device) - origins.unsqueeze(-1)
    return offsets.clamp(-_MAX_DISTANCE, _MAX_DISTANCE) + _MAX_DISTANCE


def _create_feed_forward() -> nn.Module:
    size = HIDDEN_SIZE
    return nn.Sequential(nn.LayerNorm(size), nn.Linear(size, 2 * size), nn.GELU(), nn.Linear(2 * size, size))


class _EncoderBlock(nn.Module):
    """A width-3 convolution, self-attention with a relative position bias, and a feed-forward layer."""

    def __init__(self) -> None:
        super().__init__()
        self.norms = nn.ModuleList([nn.LayerNorm(HIDDEN_SIZE), nn.LayerNorm(HIDDEN_SIZE)])
        self.neighbours = nn.Linear(3 * HIDDEN_SIZE, HIDDEN_SIZE)
        self.attend, self.gather = nn.Linear(HIDDEN_SIZE, 3 * HIDDEN_SIZE), nn.Linear(HIDDEN_SIZE, HIDDEN_SIZE)
        # Three heads are initially biased towards preceding, following and nearby words. The fourth is unbiased.
        offsets = torch.arange(-_MAX_DISTANCE, _MAX_DISTANCE + 1.0)
        self.preferences = nn.Parameter(
            torch.stack([-(offsets > 0).float(), -(offsets < 0).float(), -offsets.abs() / 8, 0 * offsets])
        )
        self.feed_forward = _create_feed_forward()

    def forward(self, states: Tensor, is_word: Tensor, distances: Tensor) -> Tensor:
        batch_size, length, _ = states.shape
        head_size = HIDDEN_SIZE // _ENCODER_HEADS
        padded = pad(self.norms[0](states) * is_word.unsqueeze(-1), (0, 0, 1, 1))
        states = states + gelu(self.neighbours(torch.cat([padded[:, :-2], padded[:, 1:-1], padded[:, 2:]], -1)))
        projected = self.attend(self.norms[1](states)).view(batch_size, length, 3, _ENCODER_HEADS, head_size)
        queries, keys, values = projected.permute(2, 0, 3, 1, 4).contiguous().unbind(0)
        scores = queries @ keys.transpose(2, 3) * head_size**-0.5 + 3 * self.preferences[:, distances]
        attention = scores.masked_fill(~is_word[:, None, None], _MASKED_LOGIT).softmax(-1)
        states = states + self.gather((attention @ values).transpose(1, 2).reshape(batch_size, length, HIDDEN_SIZE))
        return states + self.feed_forward(states)


class TextEncoder(nn.Module):
    def __init__(self, ngram_count: int, vocabulary: OutputVocabulary, pretrained: Any = None) -> None:
        super().__init__()
        self.reader = (
            PretrainedEmbedder(pretrained, HIDDEN_SIZE) if pretrained else CharNgramEmbedder(ngram_count, HIDDEN_SIZE)
        )
        self.marks = nn.Embedding(SHAPE_FEATURE_COUNT, HIDDEN_SIZE)
        self.vote = nn.Linear(self.reader.pooled_size, len(vocabulary.tool_tokens))  # the bag-of-words tool classifier
        with torch.no_grad():
            self.marks.weight.mul_(0.1)
            nn.init.orthogonal_(self.vote.weight, 0 if pretrained else 1)
        # With a pretrained encoder only the classifier's weight is trained, and otherwise only its input embedding.
        self.vote.weight.requires_grad_(bool(pretrained))
        self.blocks = nn.ModuleList(_EncoderBlock() for _ in range(1 if pretrained else ENCODER_BLOCK_COUNT))
        self.norm = nn.LayerNorm(HIDDEN_SIZE)
        self.summarize = nn.Linear(HIDDEN_SIZE, HIDDEN_SIZE)
        # Tagging each word with its argument is easier to learn than pointing, so it accelerates training.
        self.tag = nn.Linear(HIDDEN_SIZE, 1 + len(vocabulary.tag_ids))

    def forward(
        self,
        word_ids: Tensor,
        shape_features: Tensor,
        ngram_ids: Any = None,
        subword_ids: Any = None,
        first_subword_indices: Any = None,
    ) -> tuple[Tensor, ...]:
        """Map the arrays of `FeatureExtractor.build_inputs` to the outputs of `InferenceBackend.run_encoder`."""
        embedder_inputs = (word_ids, ngram_ids) if subword_ids is None else (subword_ids, first_subword_indices)
        states, pooled = self.reader(*embedder_inputs)
        states, is_word = states + self.marks(shape_features), word_ids > 0
        distances = _get_relative_positions(torch.arange(word_ids.shape[1], device=word_ids.device), word_ids.shape[1])
        for block in self.blocks:
            states = block(states, is_word, distances)
        memory = self.norm(states)
        max_pooled = memory.masked_fill(~is_word.unsqueeze(-1), _MASKED_LOGIT).amax(1)
        tool_log_probs = self.vote(pooled).float().log_softmax(-1)
        tag_log_probs = self.tag(memory).float().log_softmax(-1)
        return memory, torch.tanh(self.summarize(max_pooled - 1)), tool_log_probs, tag_log_probs


class PointerDecoder(nn.Module):
    def __init__(self, vocab_size: int) -> None:
        super().__init__()
        self.symbols = nn.Embedding(vocab_size, HIDDEN_SIZE)
        self.recur = nn.GRU(HIDDEN_SIZE, HIDDEN_SIZE, batch_first=True)
        self.attend = nn.Linear(HIDDEN_SIZE, _DECODER_HEADS * HIDDEN_SIZE)
        self.gather = nn.Linear(_DECODER_HEADS * HIDDEN_SIZE, HIDDEN_SIZE)
        self.feed_forward = _create_feed_forward()
        self.norm = nn.LayerNorm(HIDDEN_SIZE)
        # Each step predicts position biases relative to the last pointer: `look` for attention, `reach` for pointers.
        self.look = nn.Linear(HIDDEN_SIZE, _DECODER_HEADS * (2 * _MAX_DISTANCE + 1))
        self.reach = nn.Linear(HIDDEN_SIZE, 2 * _MAX_DISTANCE + 1)
        self.point, self.write = nn.Linear(HIDDEN_SIZE, HIDDEN_SIZE), nn.Linear(HIDDEN_SIZE, vocab_size)

    def forward(
        self, memory: Tensor, word_ids: Tensor, previous_ids: Tensor, cursor: Tensor, state: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return each step's log probabilities (tokens, then pointers) and the final state.

        For each step, `previous_ids` is the preceding output and `cursor` is the last pointer's word index, or -1.
        """
        batch_size, step_count = previous_ids.shape
        vocab_size, is_padding = self.symbols.num_embeddings, (word_ids == 0).unsqueeze(1)
        cursor_states = memory.gather(1, cursor.clamp(min=0).unsqueeze(-1).expand(-1, -1, HIDDEN_SIZE))
        is_token = (previous_ids < vocab_size).unsqueeze(-1)
        inputs = torch.where(is_token, self.symbols(previous_ids.clamp(max=vocab_size - 1)), cursor_states)
        states, final_state = self.recur(inputs, state.unsqueeze(0).to(inputs.dtype))
        states, keys = states + 0.5 * inputs, memory.transpose(1, 2)

        distances = _get_relative_positions(cursor, word_ids.shape[1])
        bias = self.look(states).view(batch_size, step_count, _DECODER_HEADS, -1)
        bias = bias.gather(3, distances.unsqueeze(2).expand(-1, -1, _DECODER_HEADS, -1)).flatten(1, 2)
        scores = self.attend(states).view(batch_size, -1, HIDDEN_SIZE) @ keys * HIDDEN_SIZE**-0.5 + bias
        context = scores.masked_fill(is_padding, _MASKED_LOGIT).softmax(-1) @ memory
        states = states + self.gather(context.view(batch_size, step_count, -1))
        states = self.norm(states + self.feed_forward(states))

        pointer_logits = self.point(states) @ keys * HIDDEN_SIZE**-0.5 + self.reach(states).gather(2, distances)
        logits = torch.cat([self.write(states), pointer_logits.masked_fill(is_padding, _MASKED_LOGIT)], -1)
        return logits.float().log_softmax(-1), final_state[0]


class PointerNetwork(nn.Module):
    def __init__(self, ngram_count: int, vocabulary: OutputVocabulary, pretrained: Any = None) -> None:
        super().__init__()
        self.encoder, self.decoder = TextEncoder(ngram_count, vocabulary, pretrained), PointerDecoder(vocabulary.size)

    @property
    def pretrained(self) -> Any:
        return getattr(self.encoder.reader, "pretrained", None)


def supports_bfloat16() -> bool:
    """Return whether the hardware supports bfloat16 natively. Emulation is slower than float32."""
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


@contextmanager
def use_single_thread() -> Iterator[None]:
    """Use one thread unless OMP_NUM_THREADS is set: more gain little on small matrices, and contend on busy cores."""
    thread_count = torch.get_num_threads()
    torch.set_num_threads(thread_count if "OMP_NUM_THREADS" in os.environ else 1)
    try:
        yield
    finally:
        torch.set_num_threads(thread_count)
