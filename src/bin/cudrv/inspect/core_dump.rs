//! What `cudrv inspect` says of a GPU core dump, as text and as JSON.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use cudrv_sys::__internal::error::{Error, printable, printable_path};
use cudrv_sys::__internal::image::names;
use cudrv_sys::__internal::signature::{Class, Param};
use serde_json::Value;

use super::report::param_json;
use crate::core_dump::{self, Dump, Fault, Frame, Launch, Threads};
use crate::json::{self, Json, list, object};
use crate::output::{self, diagnosis};

/// How much of a struct the text shows. JSON has all of it.
const MOST_BYTES: usize = 32;

pub fn run(path: &Path, as_json: bool) -> ExitCode {
    let read = core_dump::read(path);
    let failures = Vec::from_iter(read.as_ref().err().map(diagnosis));
    let write = |out: &mut dyn Write| match &read {
        Ok(dump) if as_json => json(path, dump, Some(&dump.diagnosis()), None).write(out),
        Err(error) if as_json => json(path, &Dump::default(), None, Some(error)).write(out),
        Ok(dump) => write_text(path, dump, out),
        Err(_) => Ok(()),
    };
    output::finish(write, &failures, read.is_err().into())
}

fn write_text(path: &Path, dump: &Dump, out: &mut dyn Write) -> io::Result<()> {
    let device = dump.launch().map(|launch| format!(" from {}", printable(&launch.device)));
    writeln!(out, "{}: GPU core dump{}", printable_path(path), device.unwrap_or_default())?;
    let mut found = dump.diagnosis();
    found.cause.extend(dump.launch().into_iter().flat_map(argument_lines));
    match dump.fault {
        Some(_) => write!(out, "{}", diagnosis(&found)),
        None => write!(out, "no kernel had faulted\n{}", found.explanation()),
    }
}

fn argument_lines(launch: &Launch) -> impl Iterator<Item = String> {
    launch.kernel.params.iter().zip(1..).filter_map(|(param, number)| {
        let value = value(param, launch.parameters.get(param.offset..)?.get(..param.size)?)?;
        let type_name = param.type_name.as_ref().filter(|name| name.len() <= 60);
        let type_name = type_name.map(|name| format!(" ({})", printable(name))).unwrap_or_default();
        Some(format!("\nargument {number}{type_name} is {value}"))
    })
}

fn value(param: &Param, bytes: &[u8]) -> Option<String> {
    param.show(bytes).filter(|_| param.class != Class::Aggregate).or_else(|| {
        let more = if bytes.len() > MOST_BYTES { "..." } else { "" };
        let start = hex(&bytes[..bytes.len().min(MOST_BYTES)]);
        (!bytes.is_empty()).then(|| format!("{} bytes: {start}{more}", bytes.len()))
    })
}

fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|it| char::from_digit(it.into(), 16))
        .collect()
}

fn json<'a>(path: &Path, dump: &'a Dump, found: Option<&'a Error>, error: Option<&'a Error>) -> Json<'a> {
    object! {
        "file": path.to_string_lossy(),
        "kind": "core-dump",
        "launches": list(dump.launches.iter().map(|launch| object! {
            "id": launch.id,
            "device": &*launch.device,
            "name": &*launch.kernel.name,
            "demangled": &*launch.kernel.demangled,
            "grid": &launch.grid[..],
            "block": &launch.block[..],
            "resident_blocks": launch.resident_blocks,
            "params": list(launch.kernel.params.iter().map(param_json)),
            "param_bytes": hex(&launch.parameters),
        })),
        "fault": dump.fault.as_ref().map_or(Value::Null.into(), fault_json),
        "places": list(dump.places.iter().map(|place| object! {
            "launch": place.launch,
            "thread_count": place.thread_count,
            "threads": threads_json(place.example),
            "frames": list(place.frames.iter().map(frame_json)),
        })),
        "diagnosis": json::error(found),
        "error": json::error(error),
    }
}

fn fault_json(fault: &Fault) -> Json<'_> {
    object! {
        "kind": fault.kind.name(),
        "launch": fault.launch,
        "threads": fault.threads.map_or(Value::Null.into(), threads_json),
        "other_warps": fault.other_warps,
        "frames": list(fault.frames.iter().map(frame_json)),
    }
}

fn threads_json<'a>(threads: Threads) -> Json<'a> {
    object! { "block": &threads.block[..], "first": &threads.first[..], "last": &threads.last[..] }
}

fn frame_json(frame: &Frame) -> Json<'_> {
    let source = frame.source.as_ref();
    object! {
        "name": &*frame.symbol,
        "demangled": names::demangle(&frame.symbol).unwrap_or_else(|| frame.symbol.clone()),
        "offset": frame.offset,
        "inlined": frame.is_inlined,
        "file": source.map(|source| &*source.file),
        "line": source.map(|source| source.line),
        "text": source.and_then(|source| source.text.as_deref()),
    }
}
