import os
import subprocess
import sys
import threading
from types import ModuleType

import numpy as np
import pytest

import cgplib as cgp
from cgplib.experiments.fingerprint import fingerprint


def of(source, **names):
    scope = {"__name__": "__main__", **names}
    exec(source, scope)
    return fingerprint(scope["f"])


@pytest.mark.parametrize(
    "source",
    [
        "def f(x): return x + VALUE",
        "def f(x, k=VALUE): return x + k",
        "def f(x, *, k=VALUE): return x + k",
        "k = VALUE\ndef f(x): return [k for _ in x]",
        "f = (lambda k: lambda x: x + k)(VALUE)",
        "def g(x): return f(x - 1) + VALUE\ndef f(x): return g(x)",
        "import numpy as np\nk = np.full(5000, 0.0)\nk[2500] = VALUE\ndef f(x): return k",
        "import numba\n@numba.njit\ndef g(): return VALUE\ndef f(x): return g()",
        "import functools\nf = functools.partial(max, VALUE)",
        "import functools\n@functools.cache\ndef f(x): return VALUE",
        "class C:\n def __call__(self): return VALUE\nf = C()",
        "class C:\n def __init__(self): self.k = VALUE\ndef f(): return C().k",
        "class C:\n def __init__(self, k): self.k = k\n def m(self): return self.k\nf = C(VALUE).m",
        "class C:\n @staticmethod\n def m(): return VALUE\ndef f(): return C.m()",
        "from dataclasses import dataclass\n@dataclass\nclass f(dict):\n k: int = VALUE",
        "class C:\n def __init__(self): self.func = abs\nf = C()\nf.k = VALUE",
        "class C:\n def __init__(self): self.__wrapped__ = abs\nf = C()\nf.k = VALUE",
        "class C(list): pass\nf = C()\nf.k = VALUE",
        "from dataclasses import dataclass\n@dataclass\nclass C: pass\nf = C()\nf.k = VALUE",
        "def f(): return f.k\nf.k = VALUE",
        "import numpy as np\nf = np.ma.masked_equal([1, 2], VALUE)",
        "import numba\nf = numba.njit(fastmath=VALUE > 1)(lambda x: x)",
        "import pandas as pd\nk = pd.DataFrame({'a': [VALUE], 'b': ['t']})\ndef f(): return k",
        "import numpy as np\nf = np.array([VALUE, 'a'], dtype=object)",
    ],
)
def test_an_edit_under_the_same_name_changes_it_and_nothing_else_does(source):
    one, two = source.replace("VALUE", "1"), source.replace("VALUE", "2")
    assert of(one) == of("\n# moved down\n" + one, unrelated=5)
    assert of(one) != of(two)


def test_it_follows_a_call_into_the_users_module():
    def with_helper(value):
        helpers = ModuleType("helpers")
        exec(f"def g(): return {value}", vars(helpers))
        return of("def f(): return helpers.g()", helpers=helpers)

    assert with_helper(1) == with_helper(1) != with_helper(2)


def test_one_flipped_bit_changes_it():
    rows, outputs = [[0, 0], [0, 1], [1, 0], [1, 1]], np.array([[0], [1], [1], [0]])
    before = fingerprint(cgp.problems.truth_table(rows, outputs))
    assert before == fingerprint(cgp.problems.truth_table(rows, outputs.copy()))
    outputs[3] = 1
    assert before != fingerprint(cgp.problems.truth_table(rows, outputs))


def test_what_cannot_be_looked_into_never_matches():
    lock = threading.Lock()
    assert fingerprint(lock) != fingerprint(lock)


def test_it_is_the_same_in_another_process():
    settings = "cgp.problems.even_parity(3), cgp.problems.polynomial(6), cgp.CGP(), {'a', 'b', 'c'}"
    script = (
        "import cgplib as cgp; from cgplib.experiments.fingerprint import fingerprint;"
        f"print(fingerprint(({settings})))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert output.strip() == fingerprint(eval(settings))
