import json
import string

import pytest

from tdtlab import storage


@pytest.mark.parametrize("kind", [set, frozenset])
def test_a_users_set_is_written_in_one_order_under_any_hash_seed(kind):
    assert json.loads(storage.plain_json(kind(string.ascii_lowercase))) == list(string.ascii_lowercase)
