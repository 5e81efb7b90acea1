//! The loops that every pixel goes through.
//!
//! A user's tests build this crate unoptimised, where each step of an iterator is several calls. So these are plain
//! loops, and long stretches of one colour are left to `memcmp` and `memcpy`, which are compiled already. Counts
//! wrap, since a check for overflow keeps a loop from being vectorised.

/// How many pixels are done at once.
const LANES: usize = 8;
/// In a shorter line, looking for one colour costs more than it saves.
const LEAST_WORTH_A_LOOK: usize = 64;

/// Rows of pixels within a slice, whose own pixels and whose rows lie any distance apart.
#[derive(Clone, Copy)]
pub(crate) struct Walk {
    pub(crate) first: isize,
    pub(crate) across: isize,
    pub(crate) down: isize,
}

/// The pixels that are mixed in: `height` rows, which begin `stride` apart.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub(crate) pixels: &'a [u32],
    pub(crate) first: usize,
    pub(crate) stride: usize,
    pub(crate) width: usize,
    pub(crate) height: usize,
}

/// Pixels with room at both ends, so that a narrow block of them goes in strips whichever way its rows run.
#[derive(Clone, Debug, Default)]
pub(crate) struct Padded(Vec<u32>);

impl Padded {
    #[inline]
    pub(crate) fn room_for(&mut self, count: usize) -> &mut [u32] {
        if self.0.len() < count + 2 * LANES {
            self.0.resize(count + 2 * LANES, 0);
        }
        &mut self.0[LANES..LANES + count]
    }

    #[inline]
    pub(crate) fn as_rows(&self, skipped: usize, width: usize, height: usize) -> Source<'_> {
        Source { pixels: &self.0, first: LANES + skipped, stride: width, width, height }
    }
}

/// What mixing has done.
#[derive(Clone, Copy, Default)]
pub(crate) struct Effect {
    pub(crate) changed: u32,
    /// Every bit that a target was left with, and perhaps its neighbours'.
    pub(crate) bits: u32,
}

impl Effect {
    #[inline(always)]
    pub(crate) fn set(&mut self, target: &mut u32, new: u32) {
        self.changed = self.changed.wrapping_add((*target != new) as u32);
        self.bits |= new;
        *target = new;
    }

    #[inline(always)]
    fn add(&mut self, other: Self) {
        self.changed += other.changed;
        self.bits |= other.bits;
    }
}

/// Sets each target to `mix` of itself and its source.
#[inline(always)]
pub(crate) fn mix_block(
    targets: &mut [u32],
    walk: Walk,
    source: Source<'_>,
    mix: impl Fn(u32, u32) -> u32 + Copy,
) -> Effect {
    let last_row = walk.first.max(walk.first + walk.down * (source.height as isize - 1)) as usize;
    let last_source = source.first + source.stride * (source.height - 1);
    let reach = source.width.next_multiple_of(LANES);
    let is_narrow = source.width < LEAST_WORTH_A_LOOK && last_row + reach <= targets.len();
    match walk.across {
        _ if source.width == 1 => one_by_one(targets, walk, source, mix),
        1 if is_narrow && last_source + reach <= source.pixels.len() => widely(
            #[inline(always)]
            || in_strips::<false>(targets, walk, source, mix),
        ),
        -1 if is_narrow && source.first + source.width >= reach => widely(
            #[inline(always)]
            || in_strips::<true>(targets, walk, source, mix),
        ),
        1 => widely(
            #[inline(always)]
            || in_rows::<false>(targets, walk, source, mix),
        ),
        -1 => widely(
            #[inline(always)]
            || in_rows::<true>(targets, walk, source, mix),
        ),
        _ => one_by_one(targets, walk, source, mix),
    }
}

/// The last strip reaches past the block, and leaves what is there as it was. The rows of a tile or a glyph are so
/// short that a loop for what is left over would take longer than the rest.
#[inline(always)]
fn in_strips<const REVERSED: bool>(
    targets: &mut [u32],
    walk: Walk,
    source: Source<'_>,
    mix: impl Fn(u32, u32) -> u32,
) -> Effect {
    static MASKS: [[u32; LANES]; 2] = [[u32::MAX; LANES], [0; LANES]];
    let Source { pixels, width, .. } = source;
    let leftmost = if REVERSED { walk.first + 1 - width as isize } else { walk.first };
    let (mut same, mut bits, mut x) = ([0_u32; LANES], [0; LANES], 0);
    let (Some(last_to), Some(last_from)) =
        (targets.len().checked_sub(LANES), pixels.len().checked_sub(LANES))
    else {
        return one_by_one(targets, walk, source, mix);
    };
    while x < width {
        let mask = group(MASKS.as_flattened(), LANES.saturating_sub(width - x));
        let mut from = if REVERSED { source.first + width - x - LANES } else { source.first + x };
        let mut to = leftmost + x as isize;
        for _ in 0..source.height {
            // This spares the four checks below.
            assert!(to as usize <= last_to && from <= last_from, "the block has room beside it");
            let (mut row, sources, mut lane) = (group(targets, to as usize), group(pixels, from), 0);
            while lane < LANES {
                let new = mix(row[lane], sources[if REVERSED { LANES - 1 - lane } else { lane }]);
                let difference = (row[lane] ^ new) & mask[lane];
                row[lane] ^= difference;
                same[lane] = same[lane].wrapping_add((difference == 0) as u32);
                bits[lane] |= row[lane];
                lane += 1;
            }
            targets[to as usize..][..LANES].copy_from_slice(&row);
            (to, from) = (to + walk.down, from + source.stride);
        }
        x += LANES;
    }
    let changed = (x * source.height) as u32 - same.iter().sum::<u32>();
    Effect { changed, bits: bits.iter().fold(0, |all, bits| all | bits) }
}

#[inline(always)]
fn group(pixels: &[u32], first: usize) -> [u32; LANES] {
    *pixels[first..].first_chunk().expect("the block has room beside it")
}

#[inline(always)]
fn in_rows<const REVERSED: bool>(
    targets: &mut [u32],
    walk: Walk,
    source: Source<'_>,
    mix: impl Fn(u32, u32) -> u32,
) -> Effect {
    let (mut effect, width) = (Effect::default(), source.width);
    let leftmost = if REVERSED { walk.first + 1 - width as isize } else { walk.first };
    for y in 0..source.height {
        let row = &mut targets[(leftmost + y as isize * walk.down) as usize..][..width];
        let sources = &source.pixels[source.first + y * source.stride..][..width];
        if width >= LEAST_WORTH_A_LOOK && is_plain(sources) && is_plain(row) {
            effect.add(recolour(row, mix(row[0], sources[0])));
            continue;
        }
        // Counting what is the same takes one instruction fewer.
        let (mut same, mut x) = (0_u32, 0);
        while x < width {
            let new = mix(row[x], sources[if REVERSED { width - 1 - x } else { x }]);
            same = same.wrapping_add((row[x] == new) as u32);
            effect.bits |= new;
            row[x] = new;
            x += 1;
        }
        effect.changed += width as u32 - same;
    }
    effect
}

/// Whether a block of wide rows that run forwards holds its source already, in the bits of `mask`. Firmware with a
/// frame buffer mostly sends what is there, and this takes a quarter of the time of mixing it in.
#[inline(always)]
pub(crate) fn is_there(targets: &[u32], walk: Walk, source: Source<'_>, mask: u32) -> bool {
    let (Walk { first, across, down }, Source { pixels, first: from, stride, width, height }) =
        (walk, source);
    if width < LEAST_WORTH_A_LOOK || across != 1 {
        return false;
    }
    widely(
        #[inline(always)]
        move || {
            for y in 0..height {
                let row = &targets[(first + y as isize * down) as usize..][..width];
                let sources = &pixels[from + y * stride..][..width];
                let (mut difference, mut x) = (row[0] ^ sources[0], 0);
                let is_known = difference & mask != 0 || is_plain(sources) && is_plain(row);
                let end = if is_known { 0 } else { width };
                while x < end {
                    difference |= row[x] ^ sources[x];
                    x += 1;
                }
                if difference & mask != 0 {
                    return false;
                }
            }
            true
        },
    )
}

/// For a row that has one colour.
fn recolour(row: &mut [u32], new: u32) -> Effect {
    let changed = if row[0] == new { 0 } else { row.len() };
    fill(&mut row[..changed], new);
    Effect { changed: changed as u32, bits: new }
}

#[inline(never)]
fn one_by_one(targets: &mut [u32], walk: Walk, source: Source<'_>, mix: impl Fn(u32, u32) -> u32) -> Effect {
    let (mut effect, mut y) = (Effect::default(), 0);
    while y < source.height {
        let (mut to, mut from) = (walk.first + y as isize * walk.down, source.first + y * source.stride);
        let end = from + source.width;
        while from < end {
            let target = &mut targets[to as usize];
            effect.set(target, mix(*target, source.pixels[from]));
            (to, from) = (to + walk.across, from + 1);
        }
        y += 1;
    }
    effect
}

/// Lays columns that are `height` long out as rows.
#[inline(never)]
pub(crate) fn transpose(rows: &mut [u32], columns: &[u32], width: usize, height: usize) {
    let column = |x: usize| &columns[x * height..][..height];
    let mut x = 0;
    while x + 4 <= width {
        let (a, b, c, d, mut y) = (column(x), column(x + 1), column(x + 2), column(x + 3), 0);
        while y < height {
            rows[y * width + x..][..4].copy_from_slice(&[a[y], b[y], c[y], d[y]]);
            y += 1;
        }
        x += 4;
    }
    for x in x..width {
        column(x).iter().enumerate().for_each(|(y, &colour)| rows[y * width + x] = colour);
    }
}

/// Clears the bits that `mask` lacks.
pub(crate) fn keep_bits(pixels: &mut [u32], mask: u32) {
    let (mut at, count) = (0, pixels.len());
    while at < count {
        pixels[at] &= mask;
        at += 1;
    }
}

/// A colour as its two halves lie in memory. Keeping to 16 bits lets twice as many pixels be done at once.
pub(crate) type Halves = [u16; 2];

/// Sets each colour from its pixel's bytes.
#[inline(always)]
pub(crate) fn convert<const N: usize>(
    colours: &mut [u32],
    pixels: &[[u8; N]],
    colour: impl Fn([u8; N]) -> Halves,
) {
    let count = pixels.len();
    let colours = &mut colours[..count];
    if count >= LEAST_WORTH_A_LOOK && is_plain(pixels) {
        return fill(colours, bytemuck::cast(colour(pixels[0])));
    }
    let (halves, mut at) = (&mut bytemuck::cast_slice_mut::<_, Halves>(colours)[..count], 0);
    while at < count {
        [halves[at][0], halves[at][1]] = colour(pixels[at]);
        at += 1;
    }
}

/// Every bit that any of them has.
pub(crate) fn all_bits(pixels: &[u32]) -> u32 {
    let (mut bits, mut at, count) = (0, 0, if is_plain(pixels) { pixels.len().min(1) } else { pixels.len() });
    while at < count {
        bits |= pixels[at];
        at += 1;
    }
    bits
}

/// Whether they are all the same. A glance at the ends spares most calls of `memcmp`.
#[inline(always)]
pub(crate) fn is_plain<T: PartialEq>(items: &[T]) -> bool {
    match items {
        [first, .., last] => first == last && items[1..] == items[..items.len() - 1],
        _ => true,
    }
}

fn fill(pixels: &mut [u32], colour: u32) {
    let (groups, rest) = pixels.as_chunks_mut::<32>();
    rest.fill(colour);
    if !groups.is_empty() {
        groups.fill([colour; 32]);
    }
}

/// Runs `work` with the widest vectors that the processor has. That holds only for what is inlined into it.
#[inline(always)]
pub(crate) fn widely<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: the processor has just been found to have AVX2.
        #[expect(unsafe_code)]
        return unsafe { with_avx2(work) };
    }
    work()
}
