//! The PTX reader against ptxas, in both directions, on headers and declarations.

use std::process::Command;

use cudrv_sys::__internal::error::Result;
use cudrv_sys::__internal::image::{CudaVersion, Gpu, Image, Target};

use crate::tools::*;

/// Each ptxas, and its CUDA version.
const NEWEST: (&str, u32) = ("ptxas-13.5", 13050);
const CUDA_12: (&str, u32) = ("ptxas-12.9", 12090);

/// Whether we are sure that it loads, unless we are sure that it does not.
fn our_verdict(text: &str, sm: u32, cuda: u32) -> Result<bool> {
    let image = Image::parse(text.as_bytes(), "k")?;
    image.check(&Target { sm: Some(sm), cuda: Some(cuda), device: None })?;
    let contents = image.contents(Some(sm))?;
    image.check_contents(&contents, Some(sm))?;
    Ok(!contents.is_doubtful)
}

/// Gives the cases in which we differ from ptxas or, unless `may_doubt`, give no verdict.
fn disagreement(text: &str, sm: u32, (piece, cuda): (&str, u32), may_doubt: bool) -> Option<String> {
    let source = write(&format!("{}.ptx", std::thread::current().name().unwrap()), text);
    // As the driver does, ask for all that the GPU has.
    let arch = format!("-arch=sm_{sm}{}", if sm >= 90 { "a" } else { "" });
    let mut ptxas = Command::new(toolkit(piece).unwrap().join("bin/ptxas"));
    let output =
        ptxas.args([&arch, "-O0", "-o"]).arg(source.with_extension("cubin")).arg(source).output().unwrap();
    let ours = our_verdict(text, sm, cuda);
    let agrees = if ours == Ok(false) { may_doubt } else { ours.is_ok() == output.status.success() };
    (!agrees).then(|| format!("{text}\non sm_{sm}: {ours:?}\n{}", String::from_utf8_lossy(&output.stderr)))
}

#[track_caller]
fn assert_none(disagreements: impl Iterator<Item = Option<String>>) {
    let found: Vec<_> = disagreements.flatten().collect();
    assert!(found.is_empty(), "{}", found.join("\n"));
}

fn text(version: &str, target: &str, body: &str) -> String {
    let size = if version < "2.3" { "" } else { ".address_size 64" };
    format!(".version {version}\n.target {target}\n{size}\n{body}\n")
}

fn tenths(number: u32) -> String {
    format!("{}.{}", number / 10, number % 10)
}

#[test]
fn each_target_begins_at_the_same_version() {
    let cases = (10..130).flat_map(|sm| ["", "a", "f"].map(|suffix| (sm, format!("sm_{sm}{suffix}"))));
    let known =
        |(sm, target): &(u32, String)| Gpu::of(*sm).is_some() && (*sm >= 89 || !target.ends_with(['a', 'f']));
    assert_none(cases.filter(known).flat_map(|(sm, target)| {
        let gpu = if target.ends_with(['a', 'f']) { if sm == 101 { 110 } else { sm } } else { 121 };
        let at = move |version| text(&tenths(version), &target, ".entry k { ret; }");
        let first = (10..=95).find(|&version| our_verdict(&at(version), gpu, NEWEST.1).is_ok()).unwrap_or(96);
        let exists = |&version: &u32| our_verdict(&text(&tenths(version), "sm_10", ""), 90, NEWEST.1).is_ok();
        let before = (10..first).rev().find(exists);
        before.into_iter().chain([first]).map(move |version| disagreement(&at(version), gpu, NEWEST, false))
    }));
}

#[test]
fn targets_suit_the_same_gpus() {
    let cases = [
        (
            NEWEST,
            "9.5",
            &["sm_90a", "sm_100f", "sm_103f", "sm_101f", "sm_107", "sm_120f"][..],
            &[100, 103, 107, 110, 121][..],
        ),
        (CUDA_12, "8.8", &["sm_100f", "sm_101f", "sm_101"], &[100, 101, 103]),
    ];
    assert_none(cases.into_iter().flat_map(|(ptxas, version, targets, gpus)| {
        let pairs = targets.iter().flat_map(move |target| gpus.iter().map(move |&sm| (target, sm)));
        pairs.map(move |(target, sm)| {
            disagreement(&text(version, target, ".entry k() { ret; }"), sm, ptxas, false)
        })
    }));
}

#[test]
fn each_toolkit_offers_the_gpus_of_the_table() {
    for (piece, cuda) in [("ptxas-11.8", 11080), ("ptxas-12.4", 12040), CUDA_12, ("nvcc-13.0", 13000), NEWEST]
    {
        let help = run(piece, "ptxas --help", None);
        for sm in 10..130 {
            let is_offered = Gpu::closest_target(CudaVersion(cuda), sm) == Some(sm);
            assert_eq!(is_offered, help.contains(&format!("'sm_{sm}'")), "{piece}, sm_{sm}");
        }
        let newest = CudaVersion(cuda).ptx().unwrap();
        for minor in [newest.minor, newest.minor + 1] {
            let version = format!("{}.{minor}", newest.major);
            assert_none([disagreement(&text(&version, "sm_80", ""), 80, (piece, cuda), false)].into_iter());
        }
    }
}

#[test]
fn listed_headers_and_declarations_get_the_same_verdict() {
    let listing = String::from_utf8(read(data("declarations.txt"))).unwrap();
    assert_none(listing.lines().filter(|line| !line.starts_with('#') && !line.is_empty()).map(|line| {
        let (may_doubt, line) = line.strip_prefix("? ").map_or((false, line), |rest| (true, rest));
        let text = if line.starts_with(".version") { line.into() } else { text("8.8", "sm_90", line) };
        disagreement(&text, 90, NEWEST, may_doubt)
    }));
}

fn random_kernel(random: &mut fastrand::Rng, name: &str) -> String {
    let mut rarely = |usual: &[&str], unusual: &[&str]| {
        let choices = if random.u32(..16) == 0 { unusual } else { usual };
        (*random.choice(choices).unwrap()).to_owned()
    };
    let mut param = |name| {
        let align = rarely(&["", ".align 8", ".align 64"], &[".align 3", ".align 0"]);
        let scalar = rarely(&[".u32", ".b8", ".f64", ".u64 .ptr"], &[".b128", ".pred", ".v2 .u32", ".f16x2"]);
        let bound = rarely(&["", "", "[3]", "[530]"], &["[]", "[4300]", "[32700]", "[2][2]"]);
        let bound = if scalar.ends_with("ptr") { "" } else { &bound };
        format!(".param {align} {scalar} {}{bound}", rarely(&[name], &["a", "x.y", "$"]))
    };
    let params = ["a", "b", "c"].map(&mut param).join(", ");
    let linkage = rarely(&["", ".visible"], &[".weak", ".extern"]);
    let directives = [(); 2]
        .map(|()| rarely(&["", "", ".reqntid 32", ".maxnreg 40"], &[".maxntid 8, 8", ".maxclusterrank 2"]));
    format!(
        "{linkage} .entry {}({params}) {} {{ ret; }}",
        rarely(&[name], &["k", "k-1", "%"]),
        directives.join(" ")
    )
}

#[test]
fn random_declarations_get_the_same_verdict() {
    let mut random = fastrand::Rng::with_seed(4);
    let rounds = std::env::var("CUDRV_TEST_ROUNDS").map_or(60, |rounds| rounds.parse().unwrap());
    let mut accepted = 0;
    assert_none((0..rounds).map(|_| {
        let headers = [
            ("8.8", "sm_90"),
            ("8.1", "sm_70"),
            ("8.0", "sm_90"),
            ("8.3", "sm_60"),
            ("3.0", "sm_20"),
            ("2.0", "sm_20"),
        ];
        let (version, target) = random.choice(headers).unwrap();
        let kernels: Vec<_> =
            ["k", "j"][..random.usize(1..=2)].iter().map(|name| random_kernel(&mut random, name)).collect();
        let text = text(version, target, &kernels.join("\n"));
        accepted += usize::from(our_verdict(&text, 90, NEWEST.1).is_ok());
        disagreement(&text, 90, NEWEST, false)
    }));
    assert!((rounds / 6..rounds * 5 / 6).contains(&accepted), "{accepted}");
}
