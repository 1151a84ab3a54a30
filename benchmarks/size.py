"""With DOUBLECROSS_TINY=1, every benchmark only shows that it runs. The tests do that."""

import os

TINY = bool(os.environ.get("DOUBLECROSS_TINY"))


def sized(full, tiny):
    return tiny if TINY else full
