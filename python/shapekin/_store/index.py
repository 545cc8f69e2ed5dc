"""Keeping a chain of segments in step with the catalog. Callers hold the connection's lock.

Only the process that holds the catalog's write lock, the *owner*, changes the files. Any other
uses them as they are, and describes in memory the rows that they lack.
"""

from collections.abc import Iterable, Sequence
from contextlib import closing

from shapekin._base.progress import progress
from shapekin._core.search import SegmentBuilder
from shapekin._store.catalog import Catalog, Head
from shapekin._store.segment_writer import MAX_SEGMENT_SHAPES, SegmentWriter
from shapekin._store.segments import LiveSegment, SegmentFiles, Stamp

# Two neighbouring segments merge unless the older is this many times larger. A higher ratio
# rewrites shapes more often; a lower one leaves more segments to search.
MERGE_RATIO = 3
# A segment is rewritten once this share of it has been removed. A higher share keeps the space for
# longer; a lower one rewrites more often.
MAX_REMOVED_SHARE = 0.2


class Index:
    def __init__(self, catalog: Catalog, files: SegmentFiles) -> None:
        self._catalog = catalog
        self._files = files
        self._mapped: dict[Stamp, LiveSegment] = {}
        self._in_memory: list[LiveSegment] = []
        self._damaged: set[Stamp] = set()

    def map_files(self) -> None:
        """Map the files that are there now. Call this before fixing the commit to read.

        A writer may then merge and delete these files, but they stay mapped, and the files that
        replace them may be too new for that commit.
        """
        self._mapped = self._listed()

    def adopt(self, segments: Iterable[LiveSegment]) -> None:
        self._in_memory += [live for live in segments if not live.on_disk]

    def drop_damaged(self) -> None:
        self._damaged |= {
            stamp for stamp, live in self._mapped.items() if live.segment.is_damaged()
        }
        self._in_memory = [live for live in self._in_memory if not live.segment.is_damaged()]

    def catch_up(self, head: Head, owner: bool) -> list[LiveSegment]:
        """Segments that hold every shape of a committed head, in order of row."""
        chain = self._merged_chain(head, owner)
        self._remember(chain)
        if owner:
            self._files.keep_only(chain)
        return chain

    def _merged_chain(self, head: Head, owner: bool) -> list[LiveSegment]:
        self._mapped = self._listed() if owner else self._mapped | self._listed()
        chain = self._covering_chain(head, owner)
        self._remember(chain)
        oldest = min((live.seen for live in chain), default=head.generation)
        removed = self._catalog.removed_since(oldest)
        for live in chain:
            live.mark_removed(removed, head.generation)
        if sum(live.count for live in chain) != head.shapes:
            raise self._catalog.damaged("its count of shapes is wrong")
        return [
            live for run in _runs_to_merge(chain, owner) for live in self._merged(run, head, owner)
        ]

    def _remember(self, chain: Sequence[LiveSegment]) -> None:
        self._mapped = {live.stamp: live for live in chain if live.on_disk}
        self._in_memory = [live for live in chain if not live.on_disk]
        self._damaged -= self._mapped.keys()  # written again under the same name

    def _listed(self) -> dict[Stamp, LiveSegment]:
        found = {}
        while True:
            stamps = self._files.stamps() - self._damaged
            for stamp in stamps:
                if live := self._mapped.get(stamp) or self._files.open(stamp):
                    found[stamp] = live
            # A file that would not open may just have been merged into a new one.
            if stamps <= found.keys() or stamps == self._files.stamps() - self._damaged:
                return found

    def _covering_chain(self, head: Head, owner: bool) -> list[LiveSegment]:
        """A chain of segments with no gap, from files where there are any."""

        def committed(segments: Iterable[LiveSegment]) -> list[LiveSegment]:
            """The segments of this catalog's commits, and not of a failed write or of a copy."""
            has_commit = self._catalog.has_commit
            return [
                live for live in segments if has_commit(live.stamp.generation, live.stamp.token)
            ]

        files = committed(live for live in self._mapped.values() if live.stamp not in self._damaged)
        in_memory = committed(self._in_memory)
        chain = []
        reached = 0
        while reached < head.last_row:
            later = [live.stamp.after for live in files if live.stamp.after > reached]
            gap_end = min(later, default=head.last_row)
            candidates = [live for live in files if live.stamp.after == reached] or [
                live
                for live in in_memory
                if live.stamp.after == reached and live.stamp.last <= gap_end
            ]
            if candidates:
                chain.append(max(candidates, key=lambda live: live.stamp))
            else:
                chain += self._describe(Stamp(reached, gap_end, head.generation, head.token), owner)
            reached = chain[-1].stamp.last
        return chain

    def _describe(self, gap: Stamp, owner: bool) -> list[LiveSegment]:
        """New segments for rows that no segment covers."""
        row = gap.after
        most = min(gap.last - gap.after, self._catalog.head().shapes)
        writer = SegmentWriter(self._files, gap, owner)
        with closing(writer), progress("Indexing", most) as advance:
            while batch := self._catalog.shapes_after(row, gap.last):
                rows, shapes = zip(*batch, strict=True)
                writer.add(rows, shapes)
                advance(len(rows))
                row = rows[-1]
            writer.finish_segment(gap.last)
        return writer.made

    def _merged(self, group: list[LiveSegment], head: Head, owner: bool) -> list[LiveSegment]:
        first = group[0]
        is_compact = first.count >= (1 - MAX_REMOVED_SHARE) * len(first.segment)
        is_in_place = first.on_disk or not owner
        if len(group) == 1 and ((is_compact and is_in_place) or not _may_rewrite(first, owner)):
            return group
        builder = SegmentBuilder()
        for live in group:
            builder.add_segment(live.segment, live.alive)
        stamp = Stamp(first.stamp.after, group[-1].stamp.last, head.generation, head.token)
        built = self._files.in_memory(builder, stamp)
        merged = self._files.write(built) if owner else built
        return [merged] if merged else group


def _may_rewrite(live: LiveSegment, owner: bool) -> bool:
    # Any process but the owner would have to copy a mapped file into its own memory.
    return owner or not live.on_disk


def _runs_to_merge(chain: Sequence[LiveSegment], owner: bool) -> list[list[LiveSegment]]:
    """The chain in runs that should each become one segment."""
    groups: list[list[LiveSegment]] = []
    for live in chain:
        group = [live]
        while groups and _may_rewrite(live, owner) and _may_rewrite(groups[-1][-1], owner):
            older, newer = (sum(member.count for member in run) for run in (groups[-1], group))
            if older > MERGE_RATIO * max(newer, 1) or older + newer > MAX_SEGMENT_SHAPES:
                break
            group = groups.pop() + group
        groups.append(group)
    return groups
