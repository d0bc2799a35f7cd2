"""Ordering equations: which form loops, and where to cut a loop open."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

K = TypeVar("K", bound=Hashable)


def blocks(needs: Mapping[K, Sequence[K]]) -> list[list[K]]:
    """Strongly connected components, each after those it needs (Tarjan's method, without recursion).

    A need that is not itself a key is ignored.
    """
    found: list[list[K]] = []
    order: dict[K, int] = {}
    low: dict[K, int] = {}  # only for nodes still on the stack
    stack: list[K] = []
    for root in needs:
        path = [] if root in order else [(root, iter(needs[root]))]
        while path:
            node, rest = path[-1]
            if node not in order:
                order[node] = low[node] = len(order)
                stack.append(node)
            for need in rest:
                if need in needs and need not in order:
                    path.append((need, iter(needs[need])))
                    break
                if need in low:
                    low[node] = min(low[node], order[need])
            else:
                path.pop()
                if low[node] < order[node]:
                    low[path[-1][0]] = min(low[path[-1][0]], low[node])
                    continue
                block: list[K] = []
                while node in low:
                    block.append(stack.pop())
                    del low[block[-1]]
                found.append(block)
    return found


def is_loop(block: Sequence[K], needs: Mapping[K, Sequence[K]]) -> bool:
    return len(block) > 1 or block[0] in needs[block[0]]


def tear(block: Sequence[K], needs: Mapping[K, Sequence[K]]) -> tuple[list[K], list[K]]:
    """A few members whose values, once guessed, let all be worked out in turn; and that turn."""
    members = set(block)
    waiting = {node: set(needs[node]) & members for node in block}
    users: dict[K, list[K]] = {node: [] for node in block}
    for node in block:
        for need in waiting[node]:
            users[need].append(node)
    busiest = iter(sorted(block, key=lambda node: (node not in waiting[node], -len(waiting[node]) * len(users[node]))))
    torn: list[K] = []
    order: list[K] = []
    known: set[K] = set()
    while len(order) < len(block):
        torn.append(next(node for node in busiest if node not in known))
        ready = [torn[-1]]
        while ready:
            node = ready.pop()
            known.add(node)
            for user in users[node]:
                if node in waiting[user]:
                    waiting[user].remove(node)
                    if not waiting[user]:
                        order.append(user)
                        ready.append(user)
    return torn, order
