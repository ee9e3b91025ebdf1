"""Tests and the kernels that nbval starts run offline, in English, and leave progress alone."""

import os

import pytest
from hypothesis import settings

from helpers.authoring.execution import KERNEL_ENVIRONMENT
from helpers.base.language import set_language

os.environ.update(KERNEL_ENVIRONMENT)
settings.register_profile("course", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("course")


@pytest.fixture(autouse=True)
def english():
    set_language("en")
    yield
    set_language("en")
