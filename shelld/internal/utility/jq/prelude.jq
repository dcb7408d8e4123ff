# The built-ins that are written in jq. Each is compiled when a program names it.
def error(message): message | error;
def halt: _halt(0);
def halt_error($status): _log(if type == "string" then . else tojson + "\n" end) | _halt($status);
def halt_error: halt_error(5);
def debug: _log((["DEBUG:", .] | tojson) + "\n");
def debug(message): (message | debug | empty), .;
def stderr: _log(tojson);
def input: first(inputs, error("No more inputs"));

def values: select(. != null);
def nulls: select(. == null);
def booleans: select(type == "boolean");
def numbers: select(type == "number");
def strings: select(type == "string");
def arrays: select(type == "array");
def objects: select(type == "object");
def iterables: select(type == "array" or type == "object");
def scalars: select(type != "array" and type != "object");
def finites: select(isfinite);
def normals: select(isnormal);
def toarray: if type == "array" then . else [.] end;
def abs: if type == "number" and . < 0 then -. else . end;

def range($end): range(0; $end; 1);
def range($start; $end): range($start; $end; 1);
def recurse: recurse(.[]?);
def recurse(f; condition): recurse(f | select(condition));
def repeat(f): recurse(f);
def while(condition; f): select(condition) | recurse(f | select(condition));
def until(condition; f): recurse(select(condition | not) | f) | select(condition);
def first(f): label $done | f | (., break $done);
def last(f): reduce f as $item (null; $item);
def limit($n; f):
  if $n > 0 then label $done | foreach f as $item (0; . + 1; $item, (select(. >= $n) | break $done))
  elif $n == 0 then empty
  else f end;
def skip($n; f): foreach f as $item (0; . + 1; select(. > $n) | $item);
def nth($n; f): if $n < 0 then error("Out of bounds negative array index") else first(skip($n; f)) end;
def first: .[0];
def last: .[-1];
def nth($n): .[$n];
def isempty(f): first((f | false), true);
def any(f; condition): isempty(f | select(condition)) | not;
def all(f; condition): isempty(f | select(condition | not));
def any(condition): any(.[]; condition);
def all(condition): all(.[]; condition);
def any: any(.);
def all: all(.);

def map(f): [.[] | f];
def map_values(f): .[] |= f;
def add(f): [f] | add;
def keys: keys_unsorted | sort;
def in(container): . as $key | container | has($key);
def sort_by(f): _sort_by(map([f]));
def sort: _sort_by(.);
def group_by(f): _group_by(map([f]));
def unique_by(f): [group_by(f)[][0]];
def unique: [_group_by(.)[][0]];
def min_by(f): sort_by(f)[0];
def max_by(f): sort_by(f)[-1];
def min: sort[0];
def max: sort[-1];
def reverse: if type == "string" then explode | reverse | implode else [.[range(length - 1; -1; -1)]] end;
def flatten($depth):
  def items($depth): .[] | if type == "array" and $depth > 0 then items($depth - 1) else . end;
  if $depth < 0 then error("flatten depth must not be negative") else [items($depth)] end;
def flatten: flatten(infinite);
def transpose: [range(map(length) | max // 0) as $i | [.[][$i]]];
def combinations: if length == 0 then [] else .[0][] as $head | [$head] + (.[1:] | combinations) end;
def combinations($n): [range($n) as $_ | .] | combinations;
def contains($other):
  def holds($part):
    . as $whole
    | if type != ($part | type) then false
      elif type == "object" then all($part | keys_unsorted[]; . as $key | $whole | has($key) and (.[$key] | holds($part[$key])))
      elif type == "array" then all($part[]; . as $item | any($whole[]; holds($item)))
      elif type == "string" then _includes($part)
      else . == $part end;
  if type == ($other | type) then holds($other)
  else error("\(type) (\(tojson)) and \($other | type) (\($other | tojson)) cannot have their containment checked") end;
def inside(whole): . as $part | whole | contains($part);
def indices($part):
  if . == null then null
  elif type == "string" then explode | .[$part | explode]
  else .[$part | toarray] end;
def index($part): indices($part)[0];
def rindex($part): indices($part)[-1];
def IN(f): . as $item | any(f; . == $item);
def IN(source; f): any(source == f; .);
def INDEX(f; key): reduce f as $row ({}; .[$row | key | tostring] = $row);
def INDEX(key): INDEX(.[]; key);
def JOIN($table; key): map([., $table[key]]);

def to_entries: [keys_unsorted[] as $key | {$key, value: .[$key]}];
def from_entries:
  reduce .[] as $entry ({};
    .[$entry | .key // .k // .name // .Name // .K // .Key | tostring] =
      ($entry | if has("value") then .value elif has("v") then .v else .Value end));
def with_entries(f): to_entries | map(f) | from_entries;
def del(f): delpaths([path(f)]);
def paths: path(..) | select(length > 0);
def paths(condition): path(.. | select(condition)) | select(length > 0);
def leaf_paths: paths(scalars);
def pick(f): . as $whole | reduce path(f) as $path (null; setpath($path; $whole | getpath($path)));
def walk(f): def visit: if type == "array" then map(visit) elif type == "object" then map_values(visit) else . end | f; visit;
def tostream:
  def events($path):
    if isempty(.[]?) then [$path, .]
    else (keys_unsorted[] as $key | .[$key] | events($path + [$key])), [$path + [keys_unsorted[-1]]] end;
  events([]);
def fromstream(f):
  foreach f as $event ({};
    if .done then {} else . end
    | if $event | length == 2 then .value |= setpath($event[0]; $event[1]) | .done = ($event[0] == [])
      else .done = ($event[0] | length == 1) end;
    select(.done).value);
def truncate_stream(f): . as $depth | null | f | select(.[0] | length > $depth) | .[0] |= .[$depth:];

def ltrimstr($start): if type == "string" and ($start | type) == "string" and startswith($start) then .[($start | length):] else . end;
def rtrimstr($end): if type == "string" and ($end | type) == "string" and endswith($end) then .[:length - ($end | length)] else . end;
def split($separator):
  if type == "string" and ($separator | type) == "string" then . / $separator
  else error("split input and separator must be strings") end;
def test($pattern; $flags): _match($pattern; $flags; true);
def test($pattern): if $pattern | type == "array" then test($pattern[0]; $pattern[1]) else test($pattern; null) end;
def match($pattern; $flags): _match($pattern; $flags; false)[];
def match($pattern): if $pattern | type == "array" then match($pattern[0]; $pattern[1]) else match($pattern; null) end;
def _named: reduce (.captures[] | select(.name)) as $group ({}; .[$group.name] = $group.string);
def capture($pattern; $flags): match($pattern; $flags) | _named;
def capture($pattern): match($pattern) | _named;
def scan($pattern; $flags): match($pattern; "g" + $flags) | if .captures == [] then .string else [.captures[].string] end;
def scan($pattern): scan($pattern; null);
def _between($matches):
  explode as $text | [0, ($matches[] | .offset, .offset + .length), null] as $edges
  | [range(0; $edges | length; 2) | $text[$edges[.]:$edges[. + 1]] | implode];
def split($pattern; $flags): _between([match($pattern; "g" + $flags)]);
def splits($pattern; $flags): split($pattern; $flags)[];
def splits($pattern): splits($pattern; null);
def sub($pattern; replacement; $flags):
  [match($pattern; $flags)] as $matches
  | [_between($matches), [$matches[] | _named | first(replacement)]] | [transpose[][]] | add;
def sub($pattern; replacement): sub($pattern; replacement; null);
def gsub($pattern; replacement; $flags): sub($pattern; replacement; "g" + $flags);
def gsub($pattern; replacement): sub($pattern; replacement; "g");

def todateiso8601: strftime("%Y-%m-%dT%H:%M:%SZ");
def fromdateiso8601: strptime("%Y-%m-%dT%H:%M:%SZ") | mktime;
def todate: todateiso8601;
def fromdate: fromdateiso8601;
