//! What an image holds, in the same words for every format.

use std::collections::HashMap;

use super::listing::{order_by, some_of};
use super::names;
use crate::helpers::error::{Error, Result};
use crate::helpers::signature::{Class, Param, same_sizes};
use crate::helpers::stack;
use crate::raw::{CUDA_ERROR_INVALID_IMAGE, CUresult};

/// An entry point.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KernelInfo {
    /// The symbol, as the driver wants it.
    pub name: String,
    /// The C++ declaration, or the symbol again where it is not mangled. Empty until
    /// [`add_source_names`](Self::add_source_names).
    pub demangled: String,
    /// The parameters, in order.
    pub params: Vec<Param>,
    /// The one block shape that it can be launched with (`.reqntid`).
    pub required_block: Option<[u32; 3]>,
}

impl KernelInfo {
    /// Fills in the declaration and the parameter types that its mangled name gives.
    pub fn add_source_names(&mut self) {
        if self.demangled.is_empty() {
            names::annotate(&self.name, &mut self.params);
            self.demangled = source_name(&self.name);
        }
    }
}

fn source_name(symbol: &str) -> String {
    names::demangle(symbol).unwrap_or_else(|| symbol.to_owned())
}

/// How much of an image is worked out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    /// What the image itself says.
    Symbols,
    /// Also what its mangled names say.
    SourceNames,
}

/// A `__device__`, `__constant__` or `__managed__` variable.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Global {
    /// The symbol, as the driver wants it.
    pub name: String,
    /// The C++ name, or the symbol again where it is not mangled. Empty in [`symbols`](super::Image::symbols).
    pub demangled: String,
    /// Its size in bytes.
    pub size: usize,
}

/// The symbols of an image, each list in order of name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Contents {
    /// The entry points.
    pub kernels: Vec<KernelInfo>,
    /// The variables, without those that the compiler made for itself.
    pub globals: Vec<Global>,
    /// Symbols that it uses, and that neither it nor the driver defines.
    pub unresolved: Vec<String>,
    /// Those of them without which the driver refuses a kernel. It overlooks the ones
    /// that no kernel of a cubin reaches, and gives PTX its own copy of a variable.
    pub needed: Vec<String>,
    /// Whether it is machine code that has not been linked.
    pub relocatable: bool,
    /// False when a part that we cannot read may hold more.
    pub complete: bool,
    /// Whether it bears Triton's marks. Triton appends scratch pointers to each kernel's parameters.
    pub made_by_triton: bool,
    /// The first declaration of PTX that ptxas refuses, though we can read it.
    pub objection: Option<Error>,
    /// Whether PTX declares something whose rules we do not know.
    pub is_doubtful: bool,
}

impl Contents {
    /// The kernel that `wanted` names, as [`names::Index::resolve`] finds it.
    pub fn kernel(&self, wanted: &str, label: &str) -> Result<&KernelInfo> {
        Ok(&self.kernels[self.kernel_in(&self.index_kernels(), wanted, label)?])
    }

    /// The kernels' symbols, in their order here.
    pub(crate) fn index_kernels(&self) -> names::Index {
        names::Index::new(self.kernels.iter().map(|kernel| &kernel.name))
    }

    /// The place of that kernel in `kernels`, given what [`index_kernels`](Self::index_kernels) made.
    pub(crate) fn kernel_in(&self, index: &names::Index, wanted: &str, label: &str) -> Result<usize> {
        index.resolve(wanted, "kernel", label).map_err(|mut error| {
            if !self.complete {
                error.cause += "; part of it is in a form that cudrv does not read, and may hold more";
            }
            error
        })
    }

    /// Fails with `code` if a needed extern is unresolved. The driver's own code is 218 at the
    /// load of PTX, and 500 at the look-up of a kernel in a cubin.
    pub fn check_linked(&self, code: CUresult, label: &str) -> Result<()> {
        if self.needed.is_empty() {
            return Ok(());
        }
        let symbols = some_of(self.needed.iter().map(|name| names::describe(name)));
        let advice = self.needed.iter().find_map(|name| libdevice_advice(name));
        Err(Error::new(
            code,
            format!("{label} has an unresolved extern: it uses {symbols}, which it does not define"),
            advice.unwrap_or(
                "link it with the code that has the definition: nvcc -dlink -cubin (with -lcudadevrt for the device runtime), or at run time cuLinkAddData or nvJitLink",
            ),
        ))
    }

    /// Why the driver answers 200 for a kernel of a module that it loaded, if we can tell.
    pub fn unlinked_error(&self, label: &str) -> Option<Error> {
        self.relocatable.then(|| {
            Error::new(
                CUDA_ERROR_INVALID_IMAGE,
                format!("{label} is relocatable code, and until it is linked the driver refuses a kernel that uses a variable or a string"),
                "link it with nvcc -dlink -cubin or cuLinkAddData, or build it without -rdc=true and -dc",
            )
        })
    }

    /// Nothing so far, and nothing missed.
    pub(super) fn empty() -> Self {
        Self { complete: true, ..Self::default() }
    }

    pub(super) fn add_kernel(&mut self, symbol: &[u8], params: Vec<Param>, required_block: Option<[u32; 3]>) {
        let name = String::from_utf8_lossy(symbol).into_owned();
        self.kernels.push(KernelInfo { name, demangled: String::new(), params, required_block });
    }

    pub(super) fn add_global(&mut self, symbol: &[u8], size: usize) {
        const COMPILER_MADE: [&str; 5] = ["$str", "$__", ".nv.", "__unnamed_", "__cudart_"];
        let name = String::from_utf8_lossy(symbol).into_owned();
        if !COMPILER_MADE.iter().any(|start| name.starts_with(start)) {
            self.globals.push(Global { name, demangled: String::new(), size });
        }
    }

    pub(super) fn add_extern(&mut self, symbol: &[u8], is_needed: bool) {
        let name = String::from_utf8_lossy(symbol);
        if !driver_may_define(&name) {
            self.needed.extend(is_needed.then(|| name.to_string()));
            self.unresolved.push(name.into_owned());
        }
    }

    /// Adds another entry of the same fatbin. Where both define a name, ours stands.
    pub(super) fn merge(&mut self, other: Self) {
        self.kernels.extend(other.kernels);
        self.globals.extend(other.globals);
        self.unresolved.extend(other.unresolved);
        self.needed.extend(other.needed);
        self.relocatable |= other.relocatable;
        self.complete &= other.complete;
        self.made_by_triton |= other.made_by_triton;
        self.objection = self.objection.take().or(other.objection);
        self.is_doubtful |= other.is_doubtful;
    }

    pub(super) fn add_source_names(&mut self) {
        stack::for_many(&mut || {
            self.kernels.iter_mut().for_each(KernelInfo::add_source_names);
            for global in self.globals.iter_mut().filter(|global| global.demangled.is_empty()) {
                global.demangled = source_name(&global.name);
            }
        });
    }

    /// Whether PTX of the same source might say more about some parameter.
    pub(super) fn lacks_types(&self, of_kernel: impl Fn(&KernelInfo) -> bool) -> bool {
        let mut params =
            self.kernels.iter().filter(|kernel| of_kernel(kernel)).flat_map(|kernel| &kernel.params);
        params.any(|param| param.class == Class::Unknown)
    }

    /// Takes the types that we lack from kernels of the same name and shape.
    pub(super) fn borrow_types(&mut self, other: &Self) {
        let lenders: HashMap<_, _> = other.kernels.iter().map(|k| (&k.name, &k.params)).collect();
        for kernel in &mut self.kernels {
            let Some(lent) = lenders.get(&kernel.name).filter(|lent| same_sizes(lent, &kernel.params)) else {
                continue;
            };
            for (param, lent) in kernel.params.iter_mut().zip(*lent) {
                if param.class == Class::Unknown {
                    param.class = lent.class;
                }
                if param.type_name.is_none() {
                    param.type_name.clone_from(&lent.type_name);
                }
            }
        }
    }

    /// Orders each list by name, keeping the first of each name.
    pub(super) fn sort(&mut self) {
        sort_by_name(&mut self.kernels, |kernel| &kernel.name);
        sort_by_name(&mut self.globals, |global| &global.name);
        sort_by_name(&mut self.unresolved, String::as_str);
        sort_by_name(&mut self.needed, String::as_str);
    }
}

/// Orders `items` by name, keeping the first of each name.
fn sort_by_name<T: Default>(items: &mut Vec<T>, name: fn(&T) -> &str) {
    let mut order = order_by(items.len(), &|at| name(&items[at]));
    order.dedup_by_key(|at| name(&items[*at]));
    *items = order.iter().map(|&at| std::mem::take(&mut items[at])).collect();
}

/// The fix for an undefined symbol, if it is one of libdevice's, which no CUDA linker supplies.
pub(crate) fn libdevice_advice(symbol: &str) -> Option<&'static str> {
    // nvcc's own symbols begin alike.
    const NOT_LIBDEVICE: [&str; 3] = ["static_", "cvta_", "reservedSMEM"];
    let name = symbol.strip_prefix("__nv_")?;
    (!NOT_LIBDEVICE.iter().any(|start| name.starts_with(start))).then_some(
        "the __nv_* functions are in libdevice: link the toolkit's nvvm/libdevice/libdevice.10.bc into the LLVM module before it becomes PTX (llvm-link, nvvmLazyAddModuleToProgram, or clang -Xclang -mlink-builtin-bitcode)",
    )
}

/// Whether the driver supplies this symbol at load time. Each release adds such system
/// calls, so whole prefixes pass, but for the calls known to live in libcudadevrt.
fn driver_may_define(name: &str) -> bool {
    const LIBC: [&str; 6] = ["vprintf", "vfprintf", "malloc", "free", "__assertfail", "__profile"];
    const PREFIXES: [&str; 3] = ["cuda", "cnp", "__cuda_"];
    const DEVICE_RUNTIME: [&str; 3] = ["cudaLaunchDevice", "cudaGetParameterBuffer", "cudaCG"];
    let has_prefix = |prefix: &&str| {
        let rest = name.strip_prefix(prefix);
        rest.is_some_and(|rest| prefix.ends_with('_') || rest.starts_with(char::is_uppercase))
    };
    LIBC.contains(&name)
        || (PREFIXES.iter().any(has_prefix) && !DEVICE_RUNTIME.iter().any(|n| name.starts_with(n)))
}
