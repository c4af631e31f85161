"""Constrained beam search that decodes texts to calls with a confidence, for `predict` and an exported `run.py`."""

import math
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from .grammar import END_TOKEN_ID, BeamHypothesis, DecodingConstraints, OutputVocabulary, ToolCall
from .preprocessing import UNENCODABLE_PATTERN, FeatureExtractor, NumberParser, TokenizedText

_KeyT = TypeVar("_KeyT")
_BackendT = TypeVar("_BackendT", bound="InferenceBackend")
_ScoredHypotheses = list[tuple[float, BeamHypothesis]]

SETTINGS_FILE, ENCODER_TOKENIZER_FILE = "caller.json", "encoder_tokenizer.json"
# A missed stop costs far more than a false one, so a stop is returned even if it is not the most probable answer.
MIN_STOP_PROBABILITY = 0.25
_BEAM_WIDTH = 4
_PRUNING_MARGIN = 4.0  # Hypotheses more than this far below the best log probability are pruned.
_MIN_LOG_PROB = -30.0
_MAX_BATCH_WORDS = 4096
_WORD_OR_CONTRACTION = re.compile(r"\w+(?:['’]\w+)?")  # Matches "don't" as one word.


class InferenceBackend(Protocol):
    """The trained network, on torch or onnxruntime."""

    def run_encoder(self, inputs: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        """Return the word vectors, the initial decoder state, and the log probabilities of tools and of word tags."""

    def run_decoder_step(self, inputs: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        """Return the log probability of each next token and pointer, and the next decoder state."""


class SearchResult(NamedTuple):
    first_token_log_probs: np.ndarray
    output_ids: tuple[int, ...] = ()  # empty if no hypothesis finished
    log_prob: float = _MIN_LOG_PROB  # of `output_ids`


class ModelAnswer(NamedTuple):
    """The prediction for one text.

    Attributes:
        calls: The predicted calls in execution order, or None if the model abstains.
        confidence: The estimated probability, from 0 to 1, that the prediction is correct.
    """

    calls: list[ToolCall] | None
    confidence: float

    @property
    def target(self) -> ToolCall | list[ToolCall] | None:
        """Return `calls` in the dataset's target format, in which a single call is not wrapped in a list."""
        return self.calls[0] if self.calls and len(self.calls) == 1 else self.calls


NO_ANSWER = ModelAnswer(None, 0.0)


def to_log_odds(log_prob: float) -> float:
    return log_prob - math.log(max(-math.expm1(min(log_prob, 0.0)), 1e-6))


def validate_threshold(min_confidence: float | None, error_type: type[ValueError] = ValueError) -> None:
    """Raise `error_type` unless `min_confidence` is None or a probability."""
    if min_confidence is not None and not 0 <= min_confidence <= 1:
        raise error_type(f"min_confidence must be between 0 and 1, got {min_confidence}.")


def group_by_length(lengths: Mapping[_KeyT, int], max_padded_size: int) -> Iterator[list[_KeyT]]:
    """Yield the keys of `lengths` in batches of up to `max_padded_size`, sorted by length to minimize padding."""
    batch: list[_KeyT] = []
    for key in sorted(lengths, key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[key] > max_padded_size:
            yield batch
            batch = []
        batch.append(key)
    if batch:
        yield batch


def _merge_tool_log_probs(token_log_probs: np.ndarray, tool_log_probs: np.ndarray) -> np.ndarray:
    """Average the decoder's `token_log_probs` with the bag-of-words classifier's `tool_log_probs`, and renormalize."""
    tool_columns = slice(1, 1 + tool_log_probs.shape[1])
    mean = (token_log_probs[:, tool_columns] + tool_log_probs) / 2
    token_log_probs[:, tool_columns] = mean - np.logaddexp.reduce(mean, axis=1, keepdims=True)
    return token_log_probs


def _select_best_hypothesis(finished: _ScoredHypotheses, tag_log_probs: np.ndarray) -> tuple[tuple[int, ...], float]:
    """Rescore `finished` by agreement with the tagger, keeping the total probability, and return the best."""
    # The tagger predicts values but not tools, so it only reranks hypotheses with the same tools as the top one.
    tool_names = max(finished, key=itemgetter(0))[1].tool_names
    finished = [(score, hypothesis) for score, hypothesis in finished if hypothesis.tool_names == tool_names]
    if len(finished) == 1:
        return finished[0][1].output_ids, finished[0][0]
    scores, tag_log_ratios = np.array([score for score, _ in finished]), tag_log_probs - tag_log_probs[:, :1]
    tag_scores = [
        sum(tag_log_ratios[first : last + 1, tag_id].sum() for first, last, tag_id in hypothesis.copied_spans)
        for _, hypothesis in finished
    ]
    combined = scores + np.array(tag_scores)
    best = int(combined.argmax())
    return finished[best][1].output_ids, combined[best] - np.logaddexp.reduce(combined) + np.logaddexp.reduce(scores)


def run_beam_search(
    backend: InferenceBackend,
    constraints: DecodingConstraints,
    texts: Sequence[TokenizedText],
    inputs: Mapping[str, np.ndarray],
    ensemble_rows: list[int],
) -> list[SearchResult]:
    """Decode `texts` as one batch. The bag-of-words classifier is used only for the indices in `ensemble_rows`."""
    memory, states, tool_log_probs, tag_log_probs = backend.run_encoder(inputs)
    first_log_probs = None
    finished: list[_ScoredHypotheses] = [[] for _ in texts]
    beam = [(row, 0.0, BeamHypothesis()) for row in range(len(texts))]
    while beam:
        rows = np.array([row for row, _, _ in beam])
        previous_ids = [hypothesis.output_ids[-1:] or [END_TOKEN_ID] for _, _, hypothesis in beam]
        log_probs, states = backend.run_decoder_step(
            {
                "memory": memory[rows],
                "word_ids": inputs["word_ids"][rows],
                "previous_ids": np.array(previous_ids, np.int64),
                "cursor": np.array([[hypothesis.cursor] for _, _, hypothesis in beam], np.int64),
                "state": states,
            }
        )
        log_probs = log_probs[:, 0]
        if first_log_probs is None:
            log_probs[ensemble_rows] = _merge_tool_log_probs(log_probs[ensemble_rows], tool_log_probs[ensemble_rows])
            first_log_probs = log_probs
        candidates_by_row: dict[int, list[tuple[float, int, int]]] = {}
        for parent, (row, score, hypothesis) in enumerate(beam):
            tokens = constraints.get_allowed_tokens(hypothesis, texts[row])
            # Not renormalized over the allowed tokens: confidence must be low if the network prefers a forbidden one.
            scores = log_probs[parent, tokens]
            for index in np.flatnonzero(scores > scores.max(initial=_MIN_LOG_PROB) - _PRUNING_MARGIN).tolist():
                candidates_by_row.setdefault(row, []).append((score + float(scores[index]), parent, int(tokens[index])))
        parents, next_beam = [], []
        for row, candidates in candidates_by_row.items():
            candidates.sort(reverse=True)
            min_score = max(candidates[0][0], _MIN_LOG_PROB, *(score for score, _ in finished[row])) - _PRUNING_MARGIN
            for score, parent, token in candidates[:_BEAM_WIDTH]:
                if score < min_score:
                    break
                hypothesis = constraints.append_token(beam[parent][2], token)
                if token == END_TOKEN_ID:
                    finished[row].append((score, hypothesis))
                else:
                    parents.append(parent)
                    next_beam.append((row, score, hypothesis))
        beam, states = next_beam, states[parents]
    assert first_log_probs is not None
    return [
        SearchResult(first, *_select_best_hypothesis(hypotheses, tags)) if hypotheses else SearchResult(first)
        for first, hypotheses, tags in zip(first_log_probs, finished, tag_log_probs, strict=True)
    ]


class InferenceEngine(Generic[_BackendT]):
    """Decodes texts to answers with `backend`. `settings` is the content of the model's caller.json."""

    def __init__(
        self,
        settings: Mapping[str, Any],
        backend: _BackendT,
        tokenizer: Any = None,
        *,
        max_batch_words: int = _MAX_BATCH_WORDS,
    ) -> None:
        self.settings, self.backend, self.max_batch_words = settings, backend, max_batch_words
        self.number_parser = NumberParser(**settings["numbers"])
        self.feature_extractor = FeatureExtractor(settings["grams"], tokenizer)
        tools = settings["tools"]
        vocabulary = OutputVocabulary(list(tools), settings["fields"])
        self.constraints = DecodingConstraints(vocabulary, tools, settings["most_calls"])
        self._known_chars = set(settings["characters"])
        self._negators = set(settings.get("negators", ()))
        self._stop_tokens = [token for token, name in vocabulary.tool_tokens.items() if tools[name]["role"] == "stop"]

    def _tokenize_text(self, text: str) -> TokenizedText | None:
        """Return None if `text` is empty, too long, unencodable, or consists mostly of unknown characters."""
        if len(text) > self.settings["longest_text"] or UNENCODABLE_PATTERN.search(text):
            return None
        text = unicodedata.normalize("NFC", text.strip())
        # Punctuation is ignored, or a model trained without "!" would reject "stop!!!!!".
        chars = [char for char in text.lower() if char.isalnum()] or "".join(text.split())
        if not chars or 2 * sum(char in self._known_chars for char in chars) < len(chars):
            return None
        tokenized = TokenizedText(text, self.number_parser, self.feature_extractor.tokenizer)
        return None if len(tokenized.subword_ids) > (self.settings["most_pieces"] or 0) else tokenized

    def _has_negator(self, text: str) -> bool:
        return not self._negators.isdisjoint(_WORD_OR_CONTRACTION.findall(text.lower()))

    def decode_texts(self, texts: Sequence[str]) -> Iterator[tuple[int, TokenizedText, SearchResult]]:
        """Yield the index, tokenization and search result of each of `texts` that the model accepts as input."""
        indices_by_text: dict[str, list[int]] = {}  # Logs contain duplicates, which are decoded only once.
        for index, text in enumerate(texts):
            indices_by_text.setdefault(text, []).append(index)
        tokenized = {text: tokens for text in indices_by_text if (tokens := self._tokenize_text(text))}
        # A pretrained encoder's cost depends on the subword count, which can far exceed the word count.
        lengths = {text: max(len(tokens.words), len(tokens.subword_ids)) for text, tokens in tokenized.items()}
        for batch in group_by_length(lengths, self.max_batch_words):
            tokenized_batch = [tokenized[text] for text in batch]
            inputs = self.feature_extractor.build_inputs(tokenized_batch)
            # The bag-of-words classifier cannot resolve a negator's scope, and would predict the negated command.
            ensemble_rows = [row for row, text in enumerate(batch) if not self._has_negator(text)]
            results = run_beam_search(self.backend, self.constraints, tokenized_batch, inputs, ensemble_rows)
            for text, result in zip(batch, results, strict=True):
                yield from ((index, tokenized[text], result) for index in indices_by_text[text])

    def _compute_confidence(self, log_prob: float) -> float:
        slope, offset = self.settings["calibration"]
        return round(1 / (1 + math.exp(-slope * to_log_odds(max(log_prob, -50)) - offset)), 4)

    def _build_answer(self, text: TokenizedText, result: SearchResult, min_confidence: float) -> ModelAnswer:
        calls = self.constraints.decode_calls(result.output_ids, text) if result.output_ids else None
        confidence = self._compute_confidence(result.log_prob) if calls else 0.0
        is_stop = bool(calls) and result.output_ids[0] in self._stop_tokens
        if calls and confidence >= min_confidence and (is_stop or not self._stop_tokens):
            return ModelAnswer(calls, confidence)
        for token in sorted(self._stop_tokens, key=lambda token: -result.first_token_log_probs[token])[:1]:
            if is_stop or result.first_token_log_probs[token] >= math.log(MIN_STOP_PROBABILITY):
                # The calls after the stop are uncertain, so only the stop is returned.
                default_stop = self.constraints.complete_call({"tool": self.constraints.vocabulary.tool_tokens[token]})
                if call := (calls[0] if calls and is_stop else default_stop):
                    return ModelAnswer([call], self._compute_confidence(float(result.first_token_log_probs[token])))
        return ModelAnswer(calls if confidence >= min_confidence else None, confidence)

    def warm_up(self) -> None:
        """Run the slow first prediction, so that inconsistent settings also fail at load time."""
        self([char for char in self.settings["characters"] if char.isalnum()][:1])
        self._compute_confidence(0.0)

    def __call__(self, texts: Sequence[str], min_confidence: float | None = None) -> list[ModelAnswer]:
        """Return an answer for each of `texts`, without calls below `min_confidence` (default: from `settings`)."""
        threshold = self.settings["min_confidence"] if min_confidence is None else min_confidence
        answers = [NO_ANSWER] * len(texts)
        for index, text, result in self.decode_texts(texts):
            answers[index] = self._build_answer(text, result, threshold)
        return answers


class BasePredictor(ABC):
    """The interface shared by `commandset.Predictor` and the `Predictor` of an export."""

    @abstractmethod
    def answers(self, texts: Sequence[str]) -> list[ModelAnswer]:
        """Return the `calls` (None if the model abstains) and the `confidence` for each of `texts`."""

    def __call__(self, texts: Iterable[str]) -> list[ToolCall | list[ToolCall] | None]:
        """Predict the target of each text.

        Args:
            texts: The commands. A single string is treated as one command.

        Returns:
            For each text, a call, a list of several calls, or None if the model abstains.
        """
        return [answer.target for answer in self.answers([texts] if isinstance(texts, str) else list(texts))]
