//! What each pointer argument of a launch points at, and what is odd about it.

use super::allocations::{Allocation, Allocations, Status};
use super::launch::Launch;
use super::record::{Time, Words};
use super::report::Report;
use crate::helpers::error::counted;
use crate::helpers::signature::{Class, Param};

const MOST_LINES: usize = 10;
/// The widest access that a kernel makes.
const WIDEST: u64 = 16;

/// Eight bytes among the arguments that may be an address.
pub struct Word<'a> {
    pub param: &'a Param,
    /// Counted from 1.
    pub argument: usize,
    /// Where it lies, in a struct.
    pub offset: Option<usize>,
    pub value: u64,
}

impl Word<'_> {
    pub fn name(&self) -> String {
        let inside = self.offset.map(|offset| format!("the pointer at byte {offset} of "));
        format!("{}argument {}", inside.unwrap_or_default(), self.argument)
    }

    /// The name, size and alignment of the built-in type that it points at.
    fn element(&self) -> Option<(&str, u64, u64)> {
        let mut name = self.param.type_name.as_deref()?.rsplit_once('*')?.0;
        while let Some(bare) = [" const", " volatile"].iter().find_map(|word| name.strip_suffix(word)) {
            name = bare;
        }
        let scalar = name.trim_end_matches(['1', '2', '3', '4']);
        let count = name[scalar.len()..].parse().unwrap_or(1);
        let size = match scalar.trim_start_matches("unsigned ").trim_start_matches('u') {
            "char" | "signed char" | "bool" => 1,
            "short" | "__half" => 2,
            "int" | "float" => 4,
            "long" | "long long" | "longlong" | "double" => 8,
            pointer if pointer.ends_with('*') => 8,
            _ => return None,
        };
        Some((name, size * count, if count == 3 { size } else { WIDEST.min(size * count) }))
    }
}

pub fn words(launch: &Launch) -> impl Iterator<Item = Word<'_>> {
    let arguments = launch.arguments().zip(1..).filter(|((param, _), _)| {
        param.offset % 8 == 0 && !matches!(param.class, Class::Integer | Class::Float)
    });
    arguments.flat_map(|((param, bytes), argument)| {
        bytes.chunks_exact(8).zip((0..).step_by(8)).map(move |(word, offset)| Word {
            param,
            argument,
            offset: (param.size > 8).then_some(offset),
            value: u64::from_ne_bytes(word.try_into().unwrap_or_default()),
        })
    })
}

fn pointers<'a>(
    launch: &'a Launch,
    allocations: &'a Allocations,
    time: Time,
) -> impl Iterator<Item = (Word<'a>, &'a Allocation)> {
    words(launch).filter_map(move |word| match allocations.status(word.value, time) {
        Status::Live(allocation) => Some((word, allocation)),
        _ => None,
    })
}

fn place(name: &str, word: &Word, allocation: &Allocation) -> String {
    let size = counted(allocation.size(), "byte");
    match word.value - allocation.range.start {
        0 => format!("{name} is the start of {size}"),
        offset => format!("{name} is {} into {size}", counted(offset as usize, "byte")),
    }
}

/// Adds a line for each argument that was in an allocation at `time`.
pub fn describe(report: &mut Report, launch: &Launch, allocations: &Allocations, time: Time) {
    // PyTorch puts many tensors in each of its smaller blocks, whose size and place say nothing of them.
    let is_shared = |block: &Allocation| block.size() <= 20 << 20 && block.site.is_through("libc10_cuda");
    let own = pointers(launch, allocations, time).filter(|(_, allocation)| !is_shared(allocation));
    for (word, allocation) in own.take(MOST_LINES) {
        report.add_line(&place(&word.name(), &word, allocation), ", allocated at ", &allocation.site);
    }
}

/// A cause and a fix for an argument that is not aligned for its type or, if `may_be_cast`, for a wider one.
pub fn misaligned(
    launch: &Launch,
    allocations: &Allocations,
    time: Time,
    may_be_cast: bool,
) -> Option<Words> {
    pointers(launch, allocations, time).find_map(|(word, allocation)| {
        let has = 1 << word.value.trailing_zeros().min(4);
        let (what, needs) = match word.element() {
            Some((name, _, needs)) if has < needs => (format!("so it is not aligned for {name}"), needs),
            _ if may_be_cast && has < WIDEST => (format!("so it suits no access wider than {has}"), WIDEST),
            _ => return None,
        };
        let fix = format!("round each offset into that allocation up to a multiple of {needs} bytes");
        let name = format!("{} of {}", word.name(), launch.kernel);
        Some(Words::new(format!("{}, {what}", place(&name, &word, allocation)), fix))
    })
}

/// A cause and a fix for a launch that a 32-bit index could not serve.
pub fn too_large_for_int(launch: &Launch, allocations: &Allocations, time: Time) -> Option<Words> {
    const LIMIT: u64 = 1 << 31;
    let [blocks, threads] = launch.blocks_and_threads();
    let all = blocks.saturating_mul(threads);
    let large = pointers(launch, allocations, time).find_map(|(word, allocation)| {
        let (size, unit) = word.element().map_or((1, "bytes"), |(_, size, _)| (size, "elements"));
        let count = (allocation.range.end - word.value) / size;
        // A struct may hold leftovers, and a framework's allocation holds many arrays.
        (count > LIMIT && word.offset.is_none()).then(|| format!("{} has {count} {unit}", word.name()))
    });
    let what = large.or_else(|| (all > LIMIT).then(|| format!("the grid has {all} threads")))?;
    Some(Words::new(
        format!("a 32-bit index in {}, since {what}, which is past 2^31", launch.kernel),
        "if it has such an index, compute it in 64 bits (long long, size_t), and cast before you multiply",
    ))
}

#[cfg(test)]
mod tests {
    use super::super::launch::tests::launch;
    use super::super::record::Origin;
    use super::*;

    const START: u64 = 1 << 40;

    fn one_allocation(size: u64) -> Allocations {
        let mut allocations = Allocations::default();
        let site = Default::default();
        allocations.add(Allocation {
            range: START..START + size,
            origin: Origin::Device,
            context: 1,
            since: 1,
            site,
        });
        allocations
    }

    #[test]
    fn a_pointer_is_held_to_the_alignment_of_its_type() {
        let cause = |symbol, offset| {
            misaligned(&launch(symbol, &[(8, START + offset)]), &one_allocation(4096), 2, false)
                .map(|words| words.cause)
        };
        let expected =
            "argument 1 of k(float4*) is 1004 bytes into 4096 bytes, so it is not aligned for float4";
        assert_eq!(cause("_Z1kP6float4", 1004).unwrap(), expected);
        assert_eq!(
            [cause("_Z1kP6float4", 1008), cause("_Z1kP6float3", 1004), cause("_Z1kPKf", 1004)],
            [None, None, None]
        );
    }

    #[test]
    fn an_index_is_suspected_by_elements_not_bytes() {
        let is_suspect =
            |symbol| too_large_for_int(&launch(symbol, &[(8, START)]), &one_allocation(3 << 30), 2).is_some();
        assert_eq!(["_Z1kPh", "_Z1kPf"].map(is_suspect), [true, false]);
    }
}
