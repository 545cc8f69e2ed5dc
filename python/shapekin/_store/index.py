"""Keeping a chain of segments in step with the catalog. Callers hold `catalog.reading`."""

from collections.abc import Sequence

from shapekin._core.search import SegmentBuilder
from shapekin._pose import framed
from shapekin._progress import progress
from shapekin._store.catalog import Catalog, Head
from shapekin._store.segments import SegmentFiles, Slice, Stamp

# A segment is built in memory, at about 5 KB a shape. Smaller ones make a part search slower.
MAX_SEGMENT_SHAPES = 1 << 17
# Neighbours merge unless the older is this many times larger. Higher rewrites shapes more often;
# lower leaves more segments to search.
MERGE_RATIO = 3
# A segment is rewritten once this share of it has been removed.
MAX_REMOVED_SHARE = 0.2


class Index:
    def __init__(self, catalog: Catalog, files: SegmentFiles) -> None:
        self._catalog, self._files = catalog, files
        self._chain: list[Slice] = []
        self._unusable: set[Stamp] = set()

    def catch_up(self, head: Head) -> list[Slice]:
        """Segments that hold every shape of a committed head, in order of row."""
        chain = self._chain = self._cover(head)
        oldest = min((piece.seen for piece in chain), default=head.generation)
        removed = self._catalog.removed_since(oldest)
        for piece in chain:
            piece.strike(removed, head.generation)
        chain = self._chain = [self._merged(group, head) for group in self._groups(chain)]
        for name, stamp in self._files.listing().items():
            outdone = any(piece.on_disk and piece.stamp.supersedes(stamp) for piece in chain)
            if outdone or (name != stamp.file_name and stamp.generation < head.generation):
                self._files.delete(name)
        return chain

    def prepare(self, head: Head) -> None:
        """Index a write before it is committed, so that Ctrl-C can still undo all of it.

        If it is undone, its segments name a commit that never was, and are dropped.
        """
        self._chain = self._cover(head)

    def drop_uncommitted(self, head: Head) -> None:
        """For the one writer only: to anyone else these may be a write in progress."""
        self._chain = [piece for piece in self._chain if piece.stamp.generation <= head.generation]
        for name, stamp in self._files.listing().items():
            if stamp.generation > head.generation:
                self._files.delete(name)

    def drop_damaged(self) -> None:
        for piece in self._chain:
            if piece.segment.is_damaged():
                self._reject(piece.stamp)
        self._chain = [piece for piece in self._chain if not piece.segment.is_damaged()]

    def _reject(self, stamp: Stamp) -> None:
        self._files.delete(stamp.file_name)
        if not self._files.writable:
            self._unusable.add(stamp)

    def _available(self, head: Head) -> list[Slice]:
        """The segments, in memory or in files, that were made from this catalog's own past."""
        held = {piece.stamp: piece for piece in self._chain}
        listed = {stamp for name, stamp in self._files.listing().items() if name == stamp.file_name}
        found = [
            piece
            for piece in self._chain
            if not (piece.on_disk and piece.stamp in listed)
            and self._catalog.has_commit(piece.stamp.generation, piece.stamp.token)
        ]
        for stamp in listed - self._unusable:
            if stamp.generation > head.generation:
                continue
            piece = held.get(stamp) or self._files.open(stamp)
            if piece and self._catalog.has_commit(stamp.generation, stamp.token):
                found.append(piece)
            else:
                self._reject(stamp)
        return found

    def _cover(self, head: Head) -> list[Slice]:
        available, chain, reached = self._available(head), [], 0
        while reached < head.last_row:
            if next_ones := [piece for piece in available if piece.stamp.after == reached]:
                chain.append(max(next_ones, key=lambda piece: (piece.stamp, piece.on_disk)))
            else:
                later = [piece.stamp.after for piece in available if piece.stamp.after > reached]
                chain += self._describe(reached, min(later, default=head.last_row), head)
            reached = chain[-1].stamp.last
        return chain

    def _describe(self, after: int, last: int, head: Head) -> list[Slice]:
        made = []
        with progress("Indexing", min(last - after, head.shapes)) as advance:
            while after < last:
                builder = SegmentBuilder()
                for batch in self._catalog.shapes_between(after, last, MAX_SEGMENT_SHAPES):
                    rows, shapes = zip(*batch, strict=True)
                    builder.add_shapes(rows, [framed(shape) for shape in shapes])
                    advance(len(batch))
                end = rows[-1] if len(builder) == MAX_SEGMENT_SHAPES else last
                made.append(
                    self._files.keep(builder, Stamp(after, end, head.generation, head.token))
                )
                after = end
        return made

    def _may_rewrite(self, piece: Slice) -> bool:
        # A reader would have to copy a mapped file into its own memory.
        return self._files.writable or not piece.on_disk

    def _groups(self, chain: Sequence[Slice]) -> list[list[Slice]]:
        groups: list[list[Slice]] = []
        for piece in chain:
            group = [piece]
            while groups and self._may_rewrite(piece) and self._may_rewrite(groups[-1][-1]):
                older, newer = (sum(member.count for member in g) for g in (groups[-1], group))
                if older > MERGE_RATIO * max(newer, 1) or older + newer > MAX_SEGMENT_SHAPES:
                    break
                group = groups.pop() + group
            groups.append(group)
        return groups

    def _merged(self, group: Sequence[Slice], head: Head) -> Slice:
        first = group[0]
        is_compact = first.count >= (1 - MAX_REMOVED_SHARE) * len(first.segment)
        if len(group) == 1 and (is_compact or not self._may_rewrite(first)):
            return first
        builder = SegmentBuilder()
        for piece in group:
            builder.add_segment(piece.segment, piece.alive)
        stamp = Stamp(first.stamp.after, group[-1].stamp.last, head.generation, head.token)
        return self._files.keep(builder, stamp)
