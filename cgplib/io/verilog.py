"""A circuit as a combinational Verilog module."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from cgplib.io.own_functions import gate_template
from cgplib.io.straight_line import Names, Steps, comments

# Of Verilog and SystemVerilog, and the few that Icarus Verilog adds.
_KEYWORDS = """
accept_on alias always always_comb always_ff always_latch and assert assign assume automatic before
begin bind bins binsof bit bool break buf bufif0 bufif1 byte case casex casez cell chandle checker
class clocking cmos config const constraint context continue cover covergroup coverpoint cross
deassign default defparam design disable dist do edge else end endcase endchecker endclass
endclocking endconfig endfunction endgenerate endgroup endinterface endmodule endpackage
endprimitive endprogram endproperty endsequence endspecify endtable endtask enum event eventually
expect export extends extern final first_match for force foreach forever fork forkjoin function
generate genvar global highz0 highz1 if iff ifnone ignore_bins illegal_bins implements implies
import incdir include initial inout input inside instance int integer interconnect interface
intersect join join_any join_none large let liblist library local localparam logic longint
macromodule matches medium modport module nand negedge nettype new nexttime nmos nor
noshowcancelled not notif0 notif1 null or output package packed parameter pmos posedge primitive
priority program property protected pull0 pull1 pulldown pullup pulsestyle_ondetect
pulsestyle_onevent pure rand randc randcase randsequence rcmos real realtime ref reg reject_on
release repeat restrict return rnmos rpmos rtran rtranif0 rtranif1 s_always s_eventually s_nexttime
s_until s_until_with scalared sequence shortint shortreal showcancelled signed small soft solve
specify specparam static string strong strong0 strong1 struct super supply0 supply1 sync_accept_on
sync_reject_on table tagged task this throughout time timeprecision timeunit tran tranif0 tranif1
tri tri0 tri1 triand trior trireg type typedef union unique unique0 unsigned until until_with
untyped use uwire var vectored virtual void wait wait_order wand weak weak0 weak1 while wildcard
wire with within wone wor wreal xnor xor
"""
_RESERVED = frozenset(_KEYWORDS.split())


def _identifier(name: str, fresh: Names) -> str:
    """A backslash and a space make almost any text a name. Comment marks and macros stay out."""
    name = fresh(re.sub(r"[^\w\[\]<>{}+\-=%.:]", "_", name, flags=re.ASCII)[:1000] or "_")
    plain = name.isidentifier() and name not in _RESERVED
    return name if plain else f"\\{name} "


def to_verilog(program: Any, notes: Iterable[str] = (), name: str = "circuit") -> str:
    """The ports are the inputs and then the outputs, a bit each."""
    steps, fresh = Steps(program), Names()
    steps.need("Verilog", "boolean")
    inputs = [_identifier(port, fresh) for port in steps.interface.inputs]
    outputs = [_identifier(port, fresh) for port in steps.interface.outputs]
    ports = [f"  input wire {port}" for port in inputs]
    ports += [f"  output wire {port}" for port in outputs]
    lines = [*comments("//", notes), f"module {_identifier(name, Names())} ("]
    lines += [",\n".join(ports), ");"]
    wires = dict(enumerate(inputs)) | dict.fromkeys(steps.numbers, "1'b0")
    templates = {gate: gate_template(gate) for gate in steps.functions}
    for k, (slot, gate, operands) in enumerate(steps.steps, 1):
        wires[slot] = fresh(f"n{k}")
        value = templates[gate].format(*(wires[operand] for operand in operands))
        lines.append(f"  wire {wires[slot]} = {value};")
    for port, slot in zip(outputs, steps.outputs, strict=True):
        lines.append(f"  assign {port} = {wires[slot]};")
    return "\n".join([*lines, "endmodule", ""])
