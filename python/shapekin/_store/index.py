"""Keeping a chain of segments in step with the catalog. Callers hold the connection's lock.

Only the process that holds the catalog's write lock, the *owner*, changes the files. Any other
uses them as they are, and describes in memory the rows that they lack.
"""

from collections.abc import Iterable, Sequence

from shapekin._core.search import SegmentBuilder
from shapekin._progress import progress
from shapekin._store.catalog import Catalog, Head
from shapekin._store.describe import MAX_SEGMENT_SHAPES, Describer
from shapekin._store.segments import SegmentFiles, Slice, Stamp

# Neighbours merge unless the older is this many times larger. Higher rewrites shapes more often;
# lower leaves more segments to search.
MERGE_RATIO = 3
# A segment is rewritten once this share of it has been removed. Higher keeps space for longer;
# lower rewrites more often.
MAX_REMOVED_SHARE = 0.2


class Index:
    def __init__(self, catalog: Catalog, files: SegmentFiles) -> None:
        self._catalog, self._files = catalog, files
        self._mapped: dict[Stamp, Slice] = {}
        self._in_memory: list[Slice] = []
        self._damaged: set[Stamp] = set()

    def map_files(self) -> None:
        """Call this before fixing the commit to read.

        A writer may then merge and delete these files, but they stay mapped, and the files that
        replace them may be too new for that commit.
        """
        self._mapped = self._listed()

    def adopt(self, slices: Iterable[Slice]) -> None:
        self._in_memory += [piece for piece in slices if not piece.on_disk]

    def drop_damaged(self) -> None:
        self._damaged |= {stamp for stamp, one in self._mapped.items() if one.segment.is_damaged()}
        self._in_memory = [piece for piece in self._in_memory if not piece.segment.is_damaged()]

    def catch_up(self, head: Head, owner: bool) -> list[Slice]:
        """Segments that hold every shape of a committed head, in order of row."""
        self._mapped = self._listed() if owner else self._mapped | self._listed()
        chain = self._cover(head, owner)
        self._remember(chain)
        oldest = min((piece.seen for piece in chain), default=head.generation)
        removed = self._catalog.removed_since(oldest)
        for piece in chain:
            piece.strike(removed, head.generation)
        if sum(piece.count for piece in chain) != head.shapes:
            raise self._catalog.damaged("its count of shapes is wrong")
        groups = _groups(chain, owner)
        chain = [piece for group in groups for piece in self._merged(group, head, owner)]
        self._remember(chain)
        if owner:
            self._files.keep_only(chain)
        return chain

    def _remember(self, chain: Sequence[Slice]) -> None:
        self._mapped = {piece.stamp: piece for piece in chain if piece.on_disk}
        self._in_memory = [piece for piece in chain if not piece.on_disk]
        self._damaged -= self._mapped.keys()  # written again under the same name

    def _listed(self) -> dict[Stamp, Slice]:
        found = {}
        while True:
            stamps = self._files.stamps() - self._damaged
            for stamp in stamps:
                if piece := self._mapped.get(stamp) or self._files.open(stamp):
                    found[stamp] = piece
            # A file that would not open may just have been merged into a new one.
            if stamps <= found.keys() or stamps == self._files.stamps() - self._damaged:
                return found

    def _cover(self, head: Head, owner: bool) -> list[Slice]:
        def ours(slices: Iterable[Slice]) -> list[Slice]:
            """Those from this catalog's past: not from a failed write, nor from a changed copy."""
            has_commit = self._catalog.has_commit
            return [one for one in slices if has_commit(one.stamp.generation, one.stamp.token)]

        files = ours(piece for piece in self._mapped.values() if piece.stamp not in self._damaged)
        in_memory, chain, reached = ours(self._in_memory), [], 0
        while reached < head.last_row:
            later = [piece.stamp.after for piece in files if piece.stamp.after > reached]
            gap_end = min(later, default=head.last_row)
            next_ones = [piece for piece in files if piece.stamp.after == reached] or [
                piece
                for piece in in_memory
                if piece.stamp.after == reached and piece.stamp.last <= gap_end
            ]
            if next_ones:
                chain.append(max(next_ones, key=lambda piece: piece.stamp))
            else:
                chain += self._describe(Stamp(reached, gap_end, head.generation, head.token), owner)
            reached = chain[-1].stamp.last
        return chain

    def _describe(self, gap: Stamp, owner: bool) -> list[Slice]:
        row, most = gap.after, min(gap.last - gap.after, self._catalog.head().shapes)
        with Describer(self._files, gap, owner) as describer, progress("Indexing", most) as advance:
            while batch := self._catalog.shapes_after(row, gap.last):
                rows, shapes = zip(*batch, strict=True)
                describer.add(rows, shapes)
                advance(len(rows))
                row = rows[-1]
            describer.seal(gap.last)
        return describer.made

    def _merged(self, group: list[Slice], head: Head, owner: bool) -> list[Slice]:
        first = group[0]
        is_compact = first.count >= (1 - MAX_REMOVED_SHARE) * len(first.segment)
        is_in_place = first.on_disk or not owner
        if len(group) == 1 and ((is_compact and is_in_place) or not _may_rewrite(first, owner)):
            return group
        builder = SegmentBuilder()
        for piece in group:
            builder.add_segment(piece.segment, piece.alive)
        stamp = Stamp(first.stamp.after, group[-1].stamp.last, head.generation, head.token)
        merged = (self._files.write if owner else self._files.in_memory)(builder, stamp)
        return [merged] if merged else group


def _may_rewrite(piece: Slice, owner: bool) -> bool:
    # Anyone else would have to copy a mapped file into its own memory.
    return owner or not piece.on_disk


def _groups(chain: Sequence[Slice], owner: bool) -> list[list[Slice]]:
    """The chain in runs that should each become one segment."""
    groups: list[list[Slice]] = []
    for piece in chain:
        group = [piece]
        while groups and _may_rewrite(piece, owner) and _may_rewrite(groups[-1][-1], owner):
            older, newer = (sum(member.count for member in run) for run in (groups[-1], group))
            if older > MERGE_RATIO * max(newer, 1) or older + newer > MAX_SEGMENT_SHAPES:
                break
            group = groups.pop() + group
        groups.append(group)
    return groups
