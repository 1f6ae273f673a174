"""Deciders select a pair and make its daily decisions, seeing only the view as of their day."""

from canary.hedging.deciders.base import Decider, Decision, Selection, Situation

__all__ = ["Decider", "Decision", "Selection", "Situation"]
