"""The order of the encoder's outputs, which training and reading share."""

from reading.labels import Move, Role

EMOTIONS = (
    "admiration", "amusement", "anger", "annoyance", "approval", "caring", "confusion",
    "curiosity", "desire", "disappointment", "disapproval", "disgust", "embarrassment",
    "excitement", "fear", "gratitude", "grief", "joy", "love", "nervousness", "optimism", "pride",
    "realization", "relief", "remorse", "sadness", "surprise", "neutral",
)  # fmt: skip
SCALES = ("valence", "arousal", "politeness", "sarcasm", "empathy", "warmth", "sparing")
WANTS = ("wants_blunt", "wants_gentle", "wants_short", "wants_detail")
FLAGS = (
    "hostility", "tease", "hedged", "slip", "blunder", "foreign", "revision", "upset", "crisis",
    "stop", "invite", "metaphor", "discloses", *WANTS,
)  # fmt: skip
STATES = ("true_of_0", "true_of_1", "true_of_2", "true_of_3")
SAID_OF = ("said_of_0", "said_of_1", "said_of_2", "said_of_3")

# One logit each for the whole text. The moves come last and share a softmax.
INDEPENDENT = (*EMOTIONS, *SCALES, *FLAGS, *STATES, *SAID_OF)
OUTPUTS = (*INDEPENDENT, *Move)
COLUMN = {name: column for column, name in enumerate(OUTPUTS)}
MOVE_COLUMNS = slice(len(INDEPENDENT), None)

# One logit each for every token, under two softmaxes.
ROLES = tuple(Role)
FIGURES = ("plain", "topic", "vehicle")
ROLE_COLUMNS = slice(len(ROLES))
FIGURE_COLUMNS = slice(len(ROLES), None)
