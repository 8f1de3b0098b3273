//! A tolerant pass over a PTX module: what it does not know, it steps over.

use std::collections::HashMap;

use super::Flaw;
use super::lexer::{Lexer, integer, is_name};
use super::variable::{Variable, lay_out};
use crate::helpers::image::{Contents, PtxVersion, contents::names_triton};

/// Before this version, a kernel declared its parameters inside its body.
const PARAM_LISTS_SINCE: PtxVersion = PtxVersion { major: 1, minor: 4 };

/// A symbol that was declared ahead of its definition, which may never come.
#[derive(Default)]
struct Promise {
    is_function: bool,
    is_used: bool,
    is_kept: bool,
}

struct Reader<'a> {
    lexer: Lexer<'a>,
    version: PtxVersion,
    sm: u32,
    contents: Contents,
    promised: HashMap<&'a [u8], Promise>,
}

pub(super) fn read(text: &[u8], version: PtxVersion, sm: u32) -> Result<Contents, Flaw> {
    let mut reader = Reader {
        lexer: Lexer::new(text),
        version,
        sm,
        contents: Contents::empty(),
        promised: HashMap::new(),
    };
    reader.header()?;
    while !reader.lexer.at_end() {
        reader.statement()?;
    }
    for (name, promise) in reader.promised {
        if promise.is_used && !promise.is_kept {
            reader.contents.add_extern(name, promise.is_function);
        }
    }
    Ok(reader.contents)
}

impl<'a> Reader<'a> {
    fn header(&mut self) -> Result<(), Flaw> {
        self.lexer.eat(b".version");
        self.lexer.next()?;
        if !self.lexer.eat(b".target") {
            return Err(self.lexer.flaw(".version is not followed by .target"));
        }
        self.operands()
    }

    fn statement(&mut self) -> Result<(), Flaw> {
        let mut is_extern = false;
        loop {
            match self.lexer.next()? {
                b".extern" => is_extern = true,
                b".visible" | b".weak" | b".common" => {}
                b".entry" => return self.function(true),
                b".func" => return self.function(false),
                b".global" | b".const" => return self.variables(is_extern),
                b".section" => return self.section(),
                b".alias" => {
                    let name = self.lexer.next()?;
                    self.define(name);
                    return self.operands();
                }
                b".version" => return Err(self.lexer.flaw("a second .version starts another module")),
                [b'.', ..] => return self.operands(),
                b"}" => return Err(self.lexer.flaw("a } closes nothing")),
                _ => return Err(self.lexer.flaw("a directive should start here")),
            }
        }
    }

    /// Steps over what follows a directive that tells us nothing, up to the next directive.
    fn operands(&mut self) -> Result<(), Flaw> {
        while !self.lexer.at_directive() {
            match self.lexer.next()? {
                b"{" => _ = self.block(None)?,
                b"}" => return Err(self.lexer.flaw("a } closes nothing")),
                b";" => break,
                _ => {}
            }
            if self.lexer.at_end() {
                break;
            }
        }
        Ok(())
    }

    fn function(&mut self, is_kernel: bool) -> Result<(), Flaw> {
        // A return value and attributes come first, in parentheses.
        let mut depth = 0_usize;
        let name = loop {
            match self.lexer.next()? {
                b"(" => depth += 1,
                b")" => depth = depth.saturating_sub(1),
                name if depth == 0 && is_name(name) => break name,
                _ => {}
            }
        };
        let (mut params, mut required_block) = (Vec::new(), None);
        loop {
            match self.lexer.next()? {
                b".param" => params.push(Variable::read(&mut self.lexer)?),
                b".reqntid" => required_block = self.dimensions()?,
                b".pragma" => while self.lexer.next()? != b";" {},
                b";" => {
                    self.promised.entry(name).or_default().is_function = true;
                    return Ok(());
                }
                b"{" => break,
                _ => {}
            }
        }
        self.define(name);
        self.block((self.version < PARAM_LISTS_SINCE).then_some(&mut params))?;
        if is_kernel {
            match lay_out(&params, self.sm) {
                Some(params) => self.contents.add_kernel(name, params, required_block),
                None => self.contents.complete = false,
            }
        }
        Ok(())
    }

    /// Reads `x`, `x, y` or `x, y, z`.
    fn dimensions(&mut self) -> Result<Option<[u32; 3]>, Flaw> {
        let mut dimensions = [1; 3];
        for dimension in &mut dimensions {
            let Some(number) = integer(self.lexer.next()?).and_then(|number| number.try_into().ok()) else {
                return Ok(None);
            };
            *dimension = number;
            if !self.lexer.eat(b",") {
                break;
            }
        }
        Ok(Some(dimensions))
    }

    /// Steps over a section of debug data, and looks for Triton's name as the producer.
    fn section(&mut self) -> Result<(), Flaw> {
        const PRODUCER_WITHIN: usize = 64;
        if self.lexer.next()? == b".debug_info" {
            let mut ahead = self.lexer.clone();
            let tokens = std::iter::from_fn(|| ahead.next().ok()).take(PRODUCER_WITHIN);
            let bytes: Vec<u8> = tokens.filter_map(|token| integer(token)?.try_into().ok()).collect();
            self.contents.made_by_triton |= names_triton(&bytes);
        }
        self.operands()
    }

    fn variables(&mut self, is_extern: bool) -> Result<(), Flaw> {
        let mut variable = Variable::read(&mut self.lexer)?;
        loop {
            let mut items = 1;
            let is_last = loop {
                match self.lexer.next()? {
                    b"{" => items = self.block(None)?,
                    b"," => break false,
                    b";" => break true,
                    token => self.mention(token),
                }
            };
            let rows = if variable.is_open { items } else { 1 };
            match variable.size().and_then(|size| size.checked_mul(rows)) {
                // A texture, sampler or surface.
                Some(0) => {}
                _ if is_extern => _ = self.promised.entry(variable.name).or_default(),
                Some(size) => {
                    self.define(variable.name);
                    self.contents.add_global(variable.name, size);
                }
                None => self.contents.complete = false,
            }
            if is_last {
                return Ok(());
            }
            variable = variable.read_sibling(&mut self.lexer)?;
        }
    }

    /// Steps past the `}` that matches the `{` just taken, and counts the items of an initialiser.
    fn block(&mut self, mut params: Option<&mut Vec<Variable<'a>>>) -> Result<usize, Flaw> {
        let (mut depth, mut items) = (1_usize, 1);
        while depth > 0 {
            match (self.lexer.next()?, &mut params) {
                (b"{", _) => depth += 1,
                (b"}", _) => depth -= 1,
                (b",", _) if depth == 1 => items += 1,
                (b".param", Some(params)) => params.push(Variable::read(&mut self.lexer)?),
                (token, _) => self.mention(token),
            }
        }
        Ok(items)
    }

    fn mention(&mut self, token: &[u8]) {
        if is_name(token) {
            if let Some(promise) = self.promised.get_mut(token) {
                promise.is_used = true;
            }
        }
    }

    fn define(&mut self, name: &[u8]) {
        if let Some(promise) = self.promised.get_mut(name) {
            promise.is_kept = true;
        }
    }
}
