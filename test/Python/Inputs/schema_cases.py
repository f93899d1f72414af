"""Schemas for the tests of the parser, with and without PyTorch."""

from pathlib import Path

_sections = Path(__file__).with_name("schemas.txt").read_text("utf-8").split("\n\n")
COMMON, REFINED, ADDED = (section.splitlines()[1:] for section in _sections)

# Other ways to write a schema, and how each is printed.
RESPELLED = {
    "\n  a: :b . c ( int[ ] x = [ - 1,2 ] )->( int )  # note\r\n": "a::b.c(int[] x=[-1, 2]) -> int",
    "f(int a, # first\n  int b) \\\n-> (...)": "f(int a, int b) -> ...",
    "f(*, int a, *, int b, *) -> ()": "f(*, int a, int b) -> ()",
    "f(Tensor ( b|a | b|*|* !->a ) x) -> ()": "f(Tensor(b|a|b|*|*! -> a) x) -> ()",
    "f(float a=1, float b=.5, float c=1E3, int d=1., int e=010) -> ()": "f(float a=1.0, float b=0.5, float c=1000.0, int d=1.0, int e=10) -> ()",
    "f(float a=99999999999999999999, int[0] b=1) -> ()": "f(float a=1e+20, int[0] b=[]) -> ()",
    r"""f(str a='\'\101\a', str b='''x'y''', str c='\303\251') -> ()""": r"""f(str a="'A\007", str b="x'y", str c="é") -> ()""",
}


def _read(table):
    """Each row is a schema with `^` before its mistake, and parts of the message."""
    for row in table.strip().splitlines():
        marked, *parts = row.split(" @ ")
        yield marked.replace("^", ""), marked.index("^") + 1, parts


# PyTorch refuses these too.
INVALID = list(
    _read(r"""
^ @ expected an operator's name, found the end
f^ @ expected '('
a::b^::c() -> () @ 'namespace::name.overload(arguments)'
a:^b() -> () @ '::'
f.^() -> () @ expected an overload name
f.^default() -> () @ 'default' cannot be an overload name
f.^__x() -> () @ cannot start with '__'
f()^ @ '-> ()' for none
f() ->^ @ expected a type
f(int a^ @ expected ',' or ')', found the end
f(int a^,) -> () @ cannot end in a comma
f(int a ^int b) -> () @ expected ',' or ')', found 'int'
f(Tensor^) -> () @ expected an argument's name
f(x^: Tensor) -> () @ as in 'Tensor x'
f(at^::Tensor x) -> () @ without a namespace
f(const Tensor^& x) -> () @ without 'const' and '&'
f(*^args) -> () @ write '...'
f(int ^class) -> () @ 'class' is a Python keyword @ 'class_'
f() -> int ^in @ 'in' is a Python keyword
f(^..., int a) -> () @ '...' is not last
f() -> (^..., int) @ '...' is not last
f(int a=^1, ...) -> () @ argument 'a' has a default
f(int a=1, int ^b) -> () @ 'b' has no default, but follows 'a' @ put '*'
f() -> (int a^=1) @ a result cannot have a default
f() -> int^, int @ put parentheses
f() -> (int, int)^[] @ put parentheses
f() -> () ^g() -> () @ one schema at a time
f() -> ()^; @ remove it
f() -> () ^// note @ '#'
f() ^→ () @ U+2192 @ ASCII
f(str a="é", int ^é) -> () @ U+00E9
f(^Tensr x) -> () @ 'Tensr' is not a type; write 'Tensor'
f(^Symint x) -> () @ write 'SymInt'
f(^Int x) -> () @ write 'int' @ 'Int(*, *)'
f(^Double x) -> () @ write 'float'
f(^Optional[int] x) -> () @ 'T?'
f(^List[int] x) -> () @ 'T[]'
f(^IntArrayRef x) -> () @ 'int[]'
f(^_t x) -> () @ another of PyTorch's types
f(^in x) -> () @ 'in' is not a type
f(list[^int] x) -> () @ 'T[]'
f(int[^-1] x) -> () @ a list's size
f(int[^2][] x) -> () @ cannot have a size
f(int[^2]?? x) -> () @ cannot have a size
f((int[^2], int) x) -> () @ cannot have a size
f(int[^99999999999999999999] x) -> () @ too large @ at most 2147483647
f(Dict^[str, int] x) -> () @ 'Dict(str, Tensor)'
f(^Dict(str) x) -> () @ 'Dict' takes two types, not 1
f(Dict(^int[], int) x) -> () @ 'int[]' cannot be the key
f(Dict(^t, int) x) -> () @ 't' cannot be the key
f(^Union(int) x) -> () @ two types or more, not 1
f(^Future() x) -> () @ one type, not 0
f(^RRef(int, int) x) -> () @ one type, not 2
f(__torch__.^my.Class x) -> () @ torch.classes.NAMESPACE.CLASS
f(Tensor(^) x) -> () @ expected an alias set
f(Tensor(^!) x) -> () @ '(a!)'
f(Tensor(^2, 3) x) -> () @ 'Float(2, 3)'
f(Tensor(a ->^) x) -> () @ expected an alias set
f(Tensor(a^, b) x) -> () @ '(a! -> a|b)'
f(Tensor(*|^a) x) -> () @ put '*' last
f(Tensor?^(a!) x) -> () @ 'Tensor(a!)?'
f(Tensor(a)^! x) -> () @ cannot stand here
f(int a=^) -> () @ expected a default
f(int a=^+1) -> () @ expected a default
f(int a=-^True) -> () @ expected a number
f(int a=^1_000) -> () @ '1_000' is malformed
f(float a=^1.0f) -> () @ malformed
f(int a=^9223372036854775808) -> () @ too large @ to 9223372036854775807
f(int a=^-9223372036854775809) -> () @ too large
f(float a=^1e309) -> () @ too large or too small
f(float a=^1e-310) -> () @ too large or too small
f(float a=^inf) -> () @ 'inf' is no default for 'float'
f(bool a=^true) -> () @ write 'True'
f(int? a=^nullopt) -> () @ write 'None'
f(str a=^mean) -> () @ in quotes
f(int a=^float64) -> () @ 'float64' is no default for 'int'
f(str a=^"x) -> () @ not closed @ closing quote
f(str a="x^\x41") -> () @ octal
f(str a="^\r") -> () @ octal
f(str a="^\400") -> () @ octal
f(str a="^\12") -> () @ octal
f(Tensor a=^0) -> () @ expected 'None'
f(Any a=^1) -> () @ 'Any' cannot have a default @ 'Any?'
f(Union(int, str) a=^1) -> () @ cannot have a default
f(Device a=^cpu) -> () @ in quotes
f(Device a=^"gpu") -> () @ no device
f(Device a=^"cuda:01") -> () @ no device
f(Device a=^"cuda:") -> () @ no device
f(int[2] a=^None) -> () @ write 'int[2]?'
f(int[] a=^1) -> () @ expected '['
f(int[2] a=^Mean) -> () @ expected '['
f(int[]? a=^[]) -> () @ remove the '?'
f(int[] a=[^[1]]) -> () @ 'int' cannot default to a list
f(int[] a=[1, ^2.5]) -> () @ not of the type 'int'
f(bool[2] a=^1) -> () @ 'True' or 'False'
f(str[] a=^[]) -> () @ only a list of numbers or bools
f(Float(2, device=cpu, ^device=cpu) x) -> () @ 'device' is given twice
f(Float(requires_grad=0, ^requires_grad=0) x) -> () @ 'requires_grad' is given twice
f(Float(strides=[], ^strides=[]) x) -> () @ 'strides' is given twice
f(Float(requires_grad=^True) x) -> () @ 0 or 1
f(Float(requires_grad=^99999999999) x) -> () @ too large
f(Float(device=cpu, ^2) x) -> () @ put the sizes first
f(Float(2, 3, ^strides=[1]) x) -> () @ one stride for each size
f(Float(2, strides=[^99999999999999999999]) x) -> () @ too large for a stride
f(Float(^9223372036854775808) x) -> () @ too large for a size
f(Float(^-1) x) -> () @ write '*'
f(Float(SS(^2)) x) -> () @ 'SS(-2)'
f(Float(^SS(-0)) x) -> () @ negative
f(Float(^N) x) -> () @ 'N' is no option @ 'Float(*, *)<N, C>'
f(Float(device=^gpu) x) -> () @ expected a device
f(Float(device=cuda:^128) x) -> () @ too large @ at most 127
f(Tensor<N, ^N> x) -> () @ has 'N' twice
f(Tensor<$a, *, ^$a> x) -> () @ has '$a' twice
f(Tensor<..., N, ^...> x) -> () @ has '...' twice
f(Tensor<^2> x) -> () @ 'Float(2, 3)<N, C>'
f(Tensor<$^> x) -> () @ expected a variable's name
f(Tensor<N ^x) -> () @ expected ',' or '>'
f(Tensor[]^<N> x) -> () @ right after 'Tensor'
f(Tensor<N>(a)^<N> x) -> () @ only one
f(int^<N> x) -> () @ only a tensor
f(^Float<N> x) -> () @ 'Float(*, *)<N, C>'
f(Float(2)<^N, C> x) -> () @ for rank 2, but the sizes are for rank 1
f(Float()<^..., C> x) -> () @ for rank 1 or more
""")
)

# PyTorch takes these, though not as their author meant them or past our limits.
MISREAD = list(
    _read(r"""
f(^double x) -> () @ 'double' is not a type; write 'float'
aten::f(t a) -> (^int64_t[]) @ 'int64_t' is not a type; write 'SymInt' or 'int'
f(int a=^0x10) -> () @ malformed @ decimal
f(int a=^1E3) -> () @ write the exponent with 'e'
f(complex a=^12) -> () @ not imaginary @ 2j
f(int[^1.5] a) -> () @ whole number
f(int[^4294967297] a) -> () @ too large for a list's size
f(Device a=^"cuda:200") -> () @ up to 127
f(int[1025] a=^1) -> () @ limit of 1024
""")
)
