"""Games as files."""

from doublecross.envs.records.record import Record

__all__ = ["Record"]
