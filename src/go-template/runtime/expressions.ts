import { fault } from '../error.js';
import { toBytes } from '../go/utf8.js';
import type { Command, Literal, Operand, Pipeline } from '../syntax/ast.js';
import type { Execution } from './execution.js';
import { type Argument, accept, type GoFunction, goType, invoke, type Parameter } from './signature.js';
import { Dict, Integer, isTruthy, Struct, typeName, type Value } from './values.js';

export interface Environment {
  lookUp(name: string): GoFunction | undefined;
  readonly missingKeyFails: boolean;
}

/** `piped` is the result of the command before, and is only read by commands compiled to expect one. */
export type Expression = (run: Execution, dot: Value, piped?: Value) => Value;

/** A command's arguments. Go checks them only when the command runs, so mistakes compile to code that fails. */
interface Call {
  readonly args: readonly Operand[];
  readonly isPiped: boolean;
}

const NO_CALL: Call = { args: [], isPiped: false };

function failing(reason: string): () => never {
  return () => fault(reason);
}

function convertLiteral({ value, asInteger, asFloat }: Literal, parameter: Parameter): Argument {
  switch (parameter) {
    case 'int':
      return asInteger === undefined ? undefined : Number(asInteger);
    case 'uint32':
      return asInteger === undefined || asInteger < 0n ? undefined : Number(BigInt.asUintN(32, asInteger));
    case 'exact int':
    case 'time.Duration':
      return asInteger;
    case 'float64':
      return asFloat;
    default:
      return typeName(value) === parameter ? value : undefined;
  }
}

function compileArgument(operand: Operand, parameter: Parameter, name: string, environment: Environment): Expression {
  if (operand.kind === 'literal' && !['any', 'tree', 'string'].includes(parameter)) {
    const value = convertLiteral(operand, parameter);
    if (value !== undefined) return () => value;
    return failing(`${name}: expected ${goType(parameter)}, got a constant of type ${typeName(operand.value)}`);
  }
  const evaluate = operand.kind === 'nil' ? () => undefined : compileOperand(operand, NO_CALL, environment);
  return (run, dot) => {
    const value = evaluate(run, dot);
    run.callee = name;
    const argument = accept(value, parameter, run.budget);
    run.callee = undefined;
    return argument;
  };
}

function compileCall(name: string, target: GoFunction, { args, isPiped }: Call, environment: Environment): Expression {
  const { parameters, rest } = target;
  const count = args.length + Number(isPiped);
  if (rest ? count < parameters.length : count !== parameters.length) {
    return failing(`${name}: expected ${rest ? 'at least ' : ''}${parameters.length} argument(s), got ${count}`);
  }
  const parameterAt = (at: number): Parameter => (parameters[at] ?? rest) as Parameter;
  const compiled = args.map((operand, at) => compileArgument(operand, parameterAt(at), name, environment));
  if (name === 'and' || name === 'or') return compileShortCircuit(compiled, name === 'or', isPiped);
  const last = parameterAt(args.length);
  return (run, dot, piped) => {
    const values = compiled.map((evaluate) => evaluate(run, dot));
    run.callee = name;
    if (isPiped) values.push(accept(piped, last, run.budget));
    const result = invoke(target, values, run.budget);
    run.callee = undefined;
    return result;
  };
}

function compileShortCircuit(operands: readonly Expression[], stopsAt: boolean, isPiped: boolean): Expression {
  return (run, dot, piped) => {
    let value: Value;
    for (const evaluate of operands) {
      run.budget.spend(1);
      value = evaluate(run, dot);
      if (isTruthy(value) === stopsAt) return value;
    }
    return isPiped ? piped : value;
  };
}

type FieldReader = (receiver: Value, run: Execution, dot: Value, piped?: Value) => Value;

function compileField(name: string, call: Call, environment: Environment): FieldReader {
  const key = toBytes(name);
  const hasArguments = call.isPiped || call.args.length > 0;
  return (receiver, run, dot, piped) => {
    let value: Value;
    if (receiver instanceof Dict) {
      value = receiver.get(key);
    } else if (receiver !== undefined) {
      const member = receiver instanceof Struct || receiver instanceof Integer ? receiver.member(name) : undefined;
      if (typeof member === 'object') {
        run.budget.spend(20 * (1 + call.args.length));
        return compileCall(`.${name}`, member, call, environment)(run, dot, piped);
      }
      value = member ?? fault(`cannot read field ${name} of ${receiver === null ? 'null' : typeName(receiver)}`);
    }
    if (hasArguments && receiver !== undefined) fault(`field ${name} is not a function and takes no arguments`);
    if (value === undefined && environment.missingKeyFails) fault(`the data has no key "${name}"`);
    return value;
  };
}

function compileOperand(operand: Operand, call: Call, environment: Environment): Expression {
  if (operand.kind === 'function') {
    return compileCall(operand.name, environment.lookUp(operand.name) as GoFunction, call, environment);
  }
  if (operand.kind === 'fields') {
    const start = compileOperand(operand.of, NO_CALL, environment);
    const last = operand.names.length - 1;
    const readers = operand.names.map((name, at) => compileField(name, at === last ? call : NO_CALL, environment));
    return (run, dot, piped) => {
      run.budget.spend(readers.length / 4);
      let value = start(run, dot);
      for (const read of readers) value = read(value, run, dot, piped);
      return value;
    };
  }
  if (call.isPiped || call.args.length > 0) return failing('only a function takes arguments');
  switch (operand.kind) {
    case 'pipeline':
      return compilePipeline(operand, environment);
    case 'variable':
      return (run) => run.variables.find(operand.name).value;
    case 'dot':
      return (_run, dot) => dot;
    case 'nil':
      return failing('nil is only allowed as an argument');
    case 'literal':
      return operand.value === undefined ? failing('a number is too large for int') : () => operand.value;
  }
}

function compileCommand({ head, args }: Command, position: number, environment: Environment): Expression {
  return compileOperand(head, { args, isPiped: position > 0 }, environment);
}

export function compilePipeline(pipeline: Pipeline, environment: Environment): Expression {
  const { line, variables, assigns } = pipeline;
  const commands = pipeline.commands.map((command, at) => compileCommand(command, at, environment));
  return (run, dot) => {
    run.line = line;
    run.budget.spend(commands.length);
    let value: Value;
    // A nil that leaves a command is no longer nil but "no value".
    for (const command of commands) value = command(run, dot, value) ?? undefined;
    for (const name of variables) {
      if (assigns) run.variables.find(name).value = value;
      else run.variables.declare(name, value);
    }
    return value;
  };
}
