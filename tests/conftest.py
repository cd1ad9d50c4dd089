from hypothesis import HealthCheck, settings

# A first example may wait for numba to compile, so no deadline or health check can apply.
settings.register_profile(
    "quick",
    max_examples=25,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=1000)
settings.load_profile("quick")  # pytest --hypothesis-profile thorough searches longer
