//! Declarations of PTX variables and parameters, and where parameters lie.

use super::Flaw;
use super::lexer::{Lexer, integer, is_name};
use crate::helpers::signature::{Class, Param};

/// The directives before a variable's name.
#[derive(Clone, Copy, Default)]
pub(super) struct Type<'a> {
    /// Such as `.u32`; empty where we do not know it.
    scalar: &'a [u8],
    lanes: usize,
    align: usize,
    is_pointer: bool,
}

/// One name, with its array bounds.
pub(super) struct Variable<'a> {
    pub name: &'a [u8],
    element: Type<'a>,
    is_array: bool,
    /// The product of the bounds that are written, where we can tell.
    count: Option<usize>,
    /// The first bound is left to the initialiser.
    pub is_open: bool,
}

fn scalar_size(scalar: &[u8]) -> Option<usize> {
    Some(match scalar {
        b".texref" | b".samplerref" | b".surfref" => 0,
        b".b8" | b".s8" | b".u8" => 1,
        b".b16" | b".s16" | b".u16" | b".f16" | b".bf16" => 2,
        b".b32" | b".s32" | b".u32" | b".f32" | b".f16x2" | b".bf16x2" => 4,
        b".b64" | b".s64" | b".u64" | b".f64" => 8,
        b".b128" => 16,
        _ => return None,
    })
}

impl<'a> Variable<'a> {
    /// Reads from just after the state space to just after the bounds.
    pub fn read(lexer: &mut Lexer<'a>) -> Result<Self, Flaw> {
        let mut element = Type { lanes: 1, ..Type::default() };
        let mut after_ptr = false;
        loop {
            match lexer.next()? {
                name if is_name(name) => return Self::read_bounds(lexer, name, element),
                // After `.ptr`, these describe the memory pointed at.
                b".align" if after_ptr => drop(lexer.next()?),
                b".shared" | b".local" | b".const" => element.is_pointer = false,
                b".align" => element.align = integer(lexer.next()?).unwrap_or(0),
                b".ptr" => (after_ptr, element.is_pointer) = (true, true),
                b".v2" => element.lanes = 2,
                b".v4" => element.lanes = 4,
                b".v8" => element.lanes = 8,
                b";" | b"{" | b"}" => return Err(lexer.flaw("a declaration has no name")),
                scalar if scalar_size(scalar).is_some() => element.scalar = scalar,
                _ => {}
            }
        }
    }

    /// Reads the next name of a list such as `.u32 a, b[2]`.
    pub fn read_sibling(&self, lexer: &mut Lexer<'a>) -> Result<Self, Flaw> {
        let name = lexer.next()?;
        Self::read_bounds(lexer, name, self.element)
    }

    fn read_bounds(lexer: &mut Lexer<'a>, name: &'a [u8], element: Type<'a>) -> Result<Self, Flaw> {
        let mut variable = Self {
            name,
            element,
            is_array: false,
            // `name<3>` declares a family of names.
            count: (!lexer.eat(b"<")).then_some(1),
            is_open: false,
        };
        while lexer.eat(b"[") {
            variable.is_array = true;
            if lexer.eat(b"]") {
                variable.is_open = true;
                continue;
            }
            let bound = integer(lexer.next()?).filter(|_| lexer.eat(b"]"));
            variable.count = variable.count.zip(bound).and_then(|(a, b)| a.checked_mul(b));
        }
        Ok(variable)
    }

    fn element_size(&self) -> Option<usize> {
        Some(scalar_size(self.element.scalar)? * self.element.lanes)
    }

    /// Its size in bytes, with an open bound counted as 1.
    pub fn size(&self) -> Option<usize> {
        self.element_size()?.checked_mul(self.count?)
    }

    /// Compilers put floats in `.b32` and `.b64`, and half-precision values in any narrow
    /// type, so those say nothing.
    fn class(&self) -> Class {
        match self.element.scalar {
            _ if self.is_array || self.element.lanes > 1 => Class::Aggregate,
            b".b64" | b".s64" | b".u64" if self.element.is_pointer => Class::Pointer,
            b".s64" | b".u64" => Class::IntegerOrPointer,
            b".s32" | b".u32" => Class::Integer,
            b".f32" | b".f64" => Class::Float,
            _ => Class::Unknown,
        }
    }

    fn type_name(&self) -> String {
        let scalar = String::from_utf8_lossy(self.element.scalar);
        match self.count {
            Some(count) if self.is_array => format!("{scalar}[{count}]"),
            _ if self.element.is_pointer => format!("{scalar} .ptr"),
            _ => scalar.into_owned(),
        }
    }
}

/// Lays out a kernel's parameters as ptxas does for that SM.
///
/// For some SMs it aligns the address in the constant bank rather than the offset, so a
/// parameter aligned to 32 bytes or more moves with the place where parameters start.
pub(super) fn lay_out(variables: &[Variable], sm: u32) -> Option<Vec<Param>> {
    const SMALL_PARAMS: usize = 4352;
    let is_small = |params: &Vec<Param>| params.last().is_none_or(|p| p.offset + p.size <= SMALL_PARAMS);
    match sm {
        70..90 if lay_out_from(0, variables).as_ref().is_some_and(is_small) => lay_out_from(0x160, variables),
        90..100 => lay_out_from(0x210, variables),
        _ => lay_out_from(0, variables),
    }
}

fn lay_out_from(base: usize, variables: &[Variable]) -> Option<Vec<Param>> {
    let mut end = base;
    let place = |variable: &Variable| {
        let align = variable.element_size()?.max(variable.element.align).max(1);
        let (start, size) = (end.checked_next_multiple_of(align)?, variable.size()?);
        end = start.checked_add(size)?;
        Some(Param {
            offset: start - base,
            size,
            class: variable.class(),
            type_name: Some(variable.type_name()),
        })
    };
    variables.iter().map(place).collect()
}
