//! A tolerant pass over a PTX module: what it does not know, it steps over.

use std::collections::{HashMap, HashSet};

use super::function::{self, Head};
use super::lexer::{Flaw, Lexer, integer, is_name};
use super::rules::{Objection, Rules};
use super::variable::{Variable, lay_out, total_size};
use super::{header, instructions};
use crate::helpers::image::arch::PtxVersion;
use crate::helpers::image::contents::Contents;

/// The size of the bank that holds a module's `.const` variables.
const MOST_CONSTANT_BYTES: usize = 64 << 10;

/// What is known so far of a name at module scope.
#[derive(Default)]
struct Symbol {
    is_function: bool,
    is_defined: bool,
    /// Whether it is a function that was declared `.extern`.
    is_extern: bool,
    /// Whether it must be defined: it is used, or was declared without `.extern`.
    is_wanted: bool,
    /// How many local names hide it here.
    hidden_by: usize,
}

/// What follows the `=` of a variable.
#[derive(Clone, Copy, PartialEq)]
enum Initialiser {
    None,
    Scalar,
    /// That many items in braces.
    List(usize),
}

struct Reader<'a> {
    lexer: Lexer<'a>,
    rules: Rules,
    /// The GPU, where one is given.
    sm: Option<u32>,
    target_offset: usize,
    contents: Contents,
    symbols: HashMap<&'a [u8], Symbol>,
    /// How many symbols are declared and not defined. Without any, no operand need be looked up.
    undefined: usize,
    /// The local names that hide a symbol, each with the depth of its block.
    hiding: Vec<(&'a [u8], usize)>,
    constant_bytes: usize,
    /// The numbers that `.file` has given out.
    files: HashSet<usize>,
}

/// Reads the declarations, and gives the first that ptxas would refuse.
pub(super) fn read(
    text: &[u8],
    version: PtxVersion,
    sm: Option<u32>,
) -> Result<(Contents, Option<Objection>), Flaw> {
    let (mut lexer, mut rules) = (Lexer::new(text), Rules::new(version));
    let target_offset = header::read(&mut lexer, &mut rules)?;
    let (contents, symbols) = (Contents::empty(), HashMap::new());
    let mut reader = Reader {
        lexer,
        rules,
        sm,
        target_offset,
        contents,
        symbols,
        undefined: 0,
        hiding: Vec::new(),
        constant_bytes: 0,
        files: HashSet::new(),
    };
    while !reader.lexer.at_end() {
        reader.statement()?;
    }
    for (name, symbol) in reader.symbols {
        if symbol.is_wanted && !symbol.is_defined {
            reader.contents.add_extern(name, symbol.is_function);
        }
    }
    reader.contents.is_doubtful = reader.rules.is_doubtful;
    Ok((reader.contents, reader.rules.objection))
}

impl<'a> Reader<'a> {
    fn demand(&mut self, holds: bool, what: &str) {
        self.rules.demand(holds, &self.lexer, what);
    }

    fn statement(&mut self) -> Result<(), Flaw> {
        let mut linkage: &[u8] = b"";
        loop {
            let token = self.lexer.next()?;
            self.rules.allow(token, &self.lexer);
            self.demand(
                linkage != b".common" || token == b".global",
                "only a .global variable can be .common",
            );
            match token {
                b".extern" | b".visible" | b".weak" | b".common" => {
                    self.demand(linkage.is_empty(), "a declaration has two linkages");
                    linkage = token;
                    continue;
                }
                b".entry" | b".func" => return self.function(token == b".entry", linkage == b".extern"),
                b".global" | b".const" | b".shared" => return self.variables(token, linkage == b".extern"),
                b".pragma" => return function::pragma(&mut self.lexer, &mut self.rules),
                b".section" => self.section()?,
                b".alias" => {
                    let name = self.lexer.next()?;
                    self.define(name, true);
                }
                b".file" => {
                    let number = integer(self.lexer.next()?);
                    let is_new = number.is_none_or(|number| self.files.insert(number));
                    self.demand(is_new, "two .file directives have one number");
                }
                b".version" => return Err(self.lexer.flaw("a second .version starts another module")),
                b".address_size" => self.demand(false, ".address_size must follow .target"),
                b".reg" | b".local" | b".param" | b".tex" if !self.rules.is_before(30) => {
                    self.demand(false, "this state space cannot be used outside a function");
                }
                [b'.', ..] => self.rules.is_doubtful = true,
                b"}" => return Err(self.lexer.flaw("a } closes nothing")),
                _ => return Err(self.lexer.flaw("a directive should start here")),
            }
            return self.operands();
        }
    }

    /// Steps over what follows a directive that tells us nothing, up to the next directive.
    fn operands(&mut self) -> Result<(), Flaw> {
        while self.lexer.peek() != Some(b'.') {
            match self.lexer.next()? {
                b"{" => _ = self.braces(false)?,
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

    /// Takes the name of a section of debug data, and looks for Triton as its producer.
    fn section(&mut self) -> Result<(), Flaw> {
        const PRODUCER_WITHIN: usize = 64;
        if self.lexer.next()? == b".debug_info" {
            let mut ahead = self.lexer.clone();
            let tokens = std::iter::from_fn(|| ahead.next().ok()).take(PRODUCER_WITHIN);
            let bytes: Vec<u8> = tokens.filter_map(|token| integer(token)?.try_into().ok()).collect();
            self.contents.made_by_triton |= bytes.windows(7).any(|text| text == b"triton\0");
        }
        Ok(())
    }

    fn function(&mut self, is_kernel: bool, is_extern: bool) -> Result<(), Flaw> {
        // ptxas lets a module with no function off this rule.
        self.rules.allow_target(self.target_offset);
        let mut head = Head::read(&mut self.lexer, &mut self.rules, is_kernel)?;
        if !head.has_body {
            let symbol = self.declare(head.name);
            (symbol.is_function, symbol.is_wanted) = (true, symbol.is_wanted || !is_extern);
            symbol.is_extern |= is_extern;
            let is_defined = symbol.is_defined;
            self.demand(!is_defined, "a function is declared after its definition");
            return Ok(());
        }
        let was_extern = self.symbols.get(head.name).is_some_and(|symbol| symbol.is_extern);
        self.demand(!is_extern && !was_extern, "a function that is declared .extern has a body");
        self.define(head.name, true);
        head.params.iter().for_each(|param| self.hide(param.name, 1));
        // Before PTX 1.4, a kernel declared its parameters inside its body.
        self.body(self.rules.is_before(14).then_some(&mut head.params))?;
        if is_kernel {
            self.rules.allow_params(total_size(&head.params).unwrap_or(0), head.offset);
            match lay_out(&head.params, self.sm.unwrap_or(self.rules.target.sm)) {
                Some(params) => self.contents.add_kernel(head.name, params, head.required_block),
                None => self.contents.complete = false,
            }
        }
        Ok(())
    }

    fn variables(&mut self, space: &[u8], is_extern: bool) -> Result<(), Flaw> {
        let mut variable = Variable::read(&mut self.lexer, &mut self.rules)?;
        loop {
            let is_followed_well =
                matches!(self.lexer.peek(), Some(b'=' | b',' | b';')) || variable.size().is_none();
            self.demand(is_followed_well, "a declaration should end here");
            let mut initialiser = Initialiser::None;
            let is_last = loop {
                match self.lexer.next()? {
                    b"=" => initialiser = Initialiser::Scalar,
                    b"{" => initialiser = Initialiser::List(self.braces(true)?),
                    b"," => break false,
                    b";" => break true,
                    token => self.mention(token),
                }
            };
            self.variable(&variable, space, is_extern, initialiser);
            if is_last {
                return Ok(());
            }
            variable = variable.read_sibling(&mut self.lexer, &mut self.rules)?;
        }
    }

    fn variable(&mut self, variable: &Variable<'a>, space: &[u8], is_extern: bool, initialiser: Initialiser) {
        let items = if let Initialiser::List(items) = initialiser { Some(items) } else { None };
        self.demand(!variable.is_managed() || space == b".global", "only a .global variable can be .managed");
        if initialiser != Initialiser::None && matches!(variable.size(), Some(1..)) {
            self.demand(
                !is_extern && space != b".shared",
                "an .extern or .shared variable has an initialiser",
            );
            self.demand(
                items.is_some() == variable.is_aggregate(),
                "an initialiser needs braces for an array or a vector, and none for a scalar",
            );
        }
        if is_extern {
            // Dynamic shared memory is never defined, and the driver supplies a texture.
            if space != b".shared" && variable.size() != Some(0) {
                self.declare(variable.name);
            }
            // The driver gives the module its own copy, which needs a size.
            self.rules.is_doubtful |= space != b".shared" && variable.is_open;
            return;
        }
        self.define(variable.name, false);
        self.demand(!variable.is_open || items.is_some(), "an array has neither a bound nor an initialiser");
        self.demand(
            items.is_none_or(|items| variable.has_room_for(items)),
            "an initialiser has too many items",
        );
        let rows = if variable.is_open { items.unwrap_or(1) } else { 1 };
        match variable.size().and_then(|size| size.checked_mul(rows)) {
            _ if space == b".shared" => {}
            // A texture, sampler or surface.
            Some(0) => {}
            Some(size) => {
                self.contents.add_global(variable.name, size);
                // Before PTX 2.2 there were eleven banks.
                if space == b".const" && !self.rules.is_before(22) {
                    self.constant_bytes = self.constant_bytes.saturating_add(size);
                    self.demand(
                        self.constant_bytes <= MOST_CONSTANT_BYTES,
                        "the .const variables pass 64 KiB in all",
                    );
                }
            }
            None => self.contents.complete = false,
        }
    }

    /// Steps past the `}` that matches the `{` just taken, and counts the items inside.
    fn braces(&mut self, is_initialiser: bool) -> Result<usize, Flaw> {
        let (mut depth, mut items) = (1_usize, 1);
        while depth > 0 {
            let token = self.lexer.next()?;
            if is_initialiser && token == b"," && self.lexer.peek() == Some(b'}') {
                self.demand(false, "an initialiser ends in a comma");
            }
            match token {
                b"{" => depth += 1,
                b"}" => depth -= 1,
                b"," if depth == 1 => items += 1,
                token if is_initialiser => self.mention(token),
                _ => {}
            }
        }
        Ok(items)
    }

    /// Steps past the `}` that ends a function, and notes the symbols that it uses.
    fn body(&mut self, mut params: Option<&mut Vec<Variable<'a>>>) -> Result<(), Flaw> {
        let (mut depth, mut is_declaring, mut before) = (1_usize, false, [&b""[..]; 2]);
        while depth > 0 {
            let token = self.lexer.next()?;
            match (token, &mut params) {
                (b"{", _) => depth += 1,
                (b"}", _) => {
                    self.end_block(depth);
                    depth -= 1;
                }
                (b";" | b"=", _) => is_declaring = false,
                (b".reg" | b".local" | b".shared" | b".param", params) if !self.lexer.continued_a_word() => {
                    match params {
                        Some(params) if token == b".param" => {
                            params.push(Variable::read(&mut self.lexer, &mut self.rules)?)
                        }
                        _ => is_declaring = true,
                    }
                }
                _ if !is_name(token) => {}
                _ if is_declaring => self.hide(token, depth),
                // Anywhere else a name is an opcode, a label or the register that is written.
                _ if matches!(
                    before,
                    [_, b"," | b"[" | b"(" | b"=" | b"call" | b".calltargets"] | [b"call", b".uni"]
                ) =>
                {
                    self.mention(token);
                }
                _ => self.instruction(),
            }
            before = [before[1], token];
        }
        Ok(())
    }

    fn instruction(&mut self) {
        let (text, target) = (self.lexer.since_last(), self.rules.target);
        if self.rules.objection.is_none() && instructions::is_missing_from(text, target) {
            let fix = instructions::suffix_advice(text, self.sm.or(Some(target.sm).filter(|&sm| sm >= 90)));
            self.rules.object(
                self.lexer.last_offset(),
                format!(".target {target} lacks an instruction"),
                fix,
            );
        }
    }

    fn known(&mut self, name: &[u8]) -> Option<&mut Symbol> {
        if self.undefined > 0 && is_name(name) { self.symbols.get_mut(name) } else { None }
    }

    fn mention(&mut self, token: &[u8]) {
        if let Some(symbol) = self.known(token) {
            symbol.is_wanted |= symbol.hidden_by == 0;
        }
    }

    fn hide(&mut self, name: &'a [u8], depth: usize) {
        if let Some(symbol) = self.known(name) {
            symbol.hidden_by += 1;
            self.hiding.push((name, depth));
        }
    }

    fn end_block(&mut self, depth: usize) {
        while let Some((name, _)) = self.hiding.pop_if(|(_, of_block)| *of_block == depth) {
            self.symbols.entry(name).or_default().hidden_by -= 1;
        }
    }

    fn declare(&mut self, name: &'a [u8]) -> &mut Symbol {
        // ptxas declares these itself: the special registers, and one more.
        self.demand(name != b"A7" && name != b"_", "ptxas reserves this name");
        self.rules.is_doubtful |= name.starts_with(b"%");
        self.symbols.entry(name).or_insert_with(|| {
            self.undefined += 1;
            Symbol::default()
        })
    }

    fn define(&mut self, name: &'a [u8], is_function: bool) {
        let symbol = self.declare(name);
        let is_first = !std::mem::replace(&mut symbol.is_defined, true);
        let is_same_kind = is_function || !symbol.is_function;
        self.undefined -= usize::from(is_first);
        self.demand(is_first && is_same_kind, "a name is defined twice");
    }
}
