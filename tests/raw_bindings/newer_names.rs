//! What the snapshot has and an older toolkit's headers lack. The bindings must have it all the same.

use crate::c_compiler::Fact;
use crate::c_header::Declarations;

/// Structs that have grown, each with the struct that holds it and its member name there.
const GROWN: [(&str, &str, &str); 6] = [
    ("CUdevSmResource", "CUdevResource", "sm"),
    ("CUDA_CHILD_GRAPH_NODE_PARAMS", "CUgraphNodeParams", "graph"),
    ("CUDA_EVENT_RECORD_NODE_PARAMS", "CUgraphNodeParams", "eventRecord"),
    ("CUDA_EXT_SEM_SIGNAL_NODE_PARAMS_v2", "CUgraphNodeParams", "extSemSignal"),
    ("CUDA_EXT_SEM_WAIT_NODE_PARAMS_v2", "CUgraphNodeParams", "extSemWait"),
    ("CUDA_HOST_NODE_PARAMS_v2", "CUgraphNodeParams", "host"),
];

/// Structs whose own fields differ, so that those fields have accessors.
const CHANGED: [&str; 6] = [
    "CUmemLocation_v1",
    "CUmemPoolProps_v1",
    "CUcheckpointCheckpointArgs",
    "CUcheckpointRestoreArgs",
    "CU_DEV_SM_RESOURCE_GROUP_PARAMS",
    "CUdevResource_v1",
];

/// For the program that prints the facts: where a setter writes, times 100, plus how many bytes.
pub const SUPPORT: &str = "
    #[allow(dead_code)]
    fn written<R: Default, T: PartialEq + std::fmt::Debug>(set: fn(&mut R, T), get: unsafe fn(&R) -> T) -> usize {
        let ones = || unsafe { std::mem::transmute_copy::<_, T>(&u64::MAX) };
        let mut record = std::mem::MaybeUninit::<R>::zeroed();
        set(unsafe { record.assume_init_mut() }, ones());
        assert_eq!(unsafe { get(record.assume_init_ref()) }, ones());
        let bytes = unsafe { std::slice::from_raw_parts(record.as_ptr().cast::<u8>(), size_of::<R>()) };
        bytes.iter().position(|byte| *byte != 0).unwrap() * 100 + size_of::<T>()
    }";

/// Facts for the C compiler to judge with the newest headers. They compile only if nothing is missing.
pub fn facts(own: &Declarations, newest: &Declarations) -> Vec<Fact> {
    let mut facts = Vec::new();
    let mut add = |c: String, rust: String| facts.push(Fact { c, rust });
    let is_new = |name: &String| !own.enumerators.contains(name) && !own.constants.contains_key(name);
    for name in newest.enumerators.iter().filter(|name| is_new(name)) {
        // A negative value keeps only its bits in an enum that had none.
        add(format!("(int){name}"), format!("{name}.0 as i32"));
    }
    for (name, first_token) in newest.constants.iter().filter(|(name, _)| is_new(name)) {
        let field = if newest.enumerators.contains(first_token) { ".0" } else { "" };
        add(name.clone(), format!("{name}{field}"));
    }
    for name in &newest.typedefs {
        let has_grown = GROWN.iter().any(|(grown, ..)| grown == name);
        if !own.typedefs.contains(name) || !(has_grown || name == "CUDA_KERNEL_NODE_PARAMS") {
            add(format!("sizeof({name})"), format!("size_of::<{name}>()"));
        }
    }
    for (record, fields) in &newest.records {
        let own_fields = own.records.get(record);
        for field @ (c_path, rust_path) in fields {
            if own_fields.is_some_and(|own| own.contains(field)) || is_filler(c_path) {
                continue;
            }
            let Some((outer, path)) = accessor(record, c_path).filter(|_| own_fields.is_some()) else {
                let offset =
                    format!("std::mem::offset_of!({}, {rust_path})", record.trim_start_matches("struct "));
                add(format!("offsetof({record}, {c_path})"), offset);
                continue;
            };
            // A nested struct is reached through its fields, and `gCtx` is another type for `ctx`.
            if c_path != "gCtx" && !fields.iter().any(|(inner, _)| inner.starts_with(&format!("{c_path}."))) {
                let getter = path.replace('.', "_");
                add(
                    format!("offsetof({outer}, {path}) * 100 + sizeof((({outer} *)0)->{path})"),
                    format!("written({outer}::set_{getter}, {outer}::{getter})"),
                );
            }
        }
    }
    facts
}

fn is_filler(path: &str) -> bool {
    ["reserved", "padding"].iter().any(|filler| path.starts_with(filler))
}

/// The struct that has the accessors of a field, and the field's path in it.
fn accessor<'a>(record: &'a str, field: &str) -> Option<(&'a str, String)> {
    match GROWN.iter().find(|(grown, ..)| *grown == record) {
        Some((_, outer, member)) => Some((outer, format!("{member}.{field}"))),
        // The union in CUdevResource gains its new members.
        None => (CHANGED.contains(&record) && !field.starts_with("wq")).then(|| (record, field.to_owned())),
    }
}
