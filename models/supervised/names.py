"""The models that `train` offers. Apart from the models, so that --help stays quick."""

DEFAULT_MODEL = "nb-logistic"
PAPER_MODELS = ("multinomial-nb", "gaussian-nb", "bernoulli-nb")
CALIBRATIONS = ("sigmoid", "isotonic")
