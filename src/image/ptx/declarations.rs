//! A tolerant pass over a PTX module: what it does not know, it steps over.

use std::collections::HashMap;

use super::Flaw;
use super::lexer::{Lexer, is_name};
use super::variable::{Variable, lay_out};
use crate::image::{Contents, PtxVersion};

/// Before this version, a kernel declared its parameters inside its body.
const PARAM_LISTS_SINCE: PtxVersion = PtxVersion { major: 1, minor: 4 };

#[derive(Clone, Copy, PartialEq)]
enum Symbol {
    Declared,
    Used,
    Defined,
}

struct Reader<'a> {
    lexer: Lexer<'a>,
    version: PtxVersion,
    sm: u32,
    contents: Contents,
    /// What was declared ahead of a definition, which may never come.
    promised: HashMap<&'a [u8], Symbol>,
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
    for (name, symbol) in reader.promised {
        if symbol == Symbol::Used {
            reader.contents.add_extern(name);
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
        self.lexer.next().map(drop)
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
                b".alias" => return self.lexer.next().map(|name| self.define(name)),
                b"{" => return self.block(None).map(drop),
                b"}" => return Err(self.lexer.flaw("a } closes nothing")),
                b".version" => {
                    return Err(self.lexer.flaw("a second .version starts another module"));
                }
                _ => return Ok(()),
            }
        }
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
        let mut params = Vec::new();
        loop {
            match self.lexer.next()? {
                b".param" => params.push(Variable::read(&mut self.lexer)?),
                b".pragma" => while self.lexer.next()? != b";" {},
                b";" => {
                    self.promised.entry(name).or_insert(Symbol::Declared);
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
                Some(params) => self.contents.add_kernel(name, params),
                None => self.contents.complete = false,
            }
        }
        Ok(())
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
                _ if is_extern => drop(self.promised.entry(variable.name).or_insert(Symbol::Declared)),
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
            if let Some(symbol @ Symbol::Declared) = self.promised.get_mut(token) {
                *symbol = Symbol::Used;
            }
        }
    }

    fn define(&mut self, name: &[u8]) {
        if let Some(symbol) = self.promised.get_mut(name) {
            *symbol = Symbol::Defined;
        }
    }
}
