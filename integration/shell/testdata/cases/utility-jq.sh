# needs: [[ $(jq --version) == jq-1.6 ]] && [[ $(ls --version) == *'coreutils) 9.1'* ]]
#### paths
exec 2>&1
echo '{"a":{"b":[1,2,{"c":null}]},"x-y":1}' | jq -c '.a.b[0], .a.b[-1].c, ."x-y", .["x-y"], .a.b[1:], .a.b[:1], .no.pe, .a.b[9], [.a.b[].c?], [..|numbers], (.a|.b|length), [.[]?]'
#### construction
exec 2>&1
echo '{"z":1,"a":"k","l":[1,2]}' | jq -c '{z,a}, {(.a):.z, "q r":2}, {x:.l[]}, [.z,.a], {"\(.a)2":0}, (.z as $v|{$v}), "\(.l[])-\(.z,.a)", [.l[]*(1,10)]'
#### order
exec 2>&1
echo '{"z":1,"b":{"y":1,"a":2},"m":3}' | jq -c '., keys, keys_unsorted, to_entries, with_entries(.key|=ascii_upcase), .+{a:0,z:9}, .*{b:{c:1}}, del(.b), (.new=1), map_values(tojson), [paths], walk(.), tostring, ([tostream]|length), fromstream(tostream)'; echo '{"b":{"y":1,"a":2},"a":[]}' | jq -S .
#### large-object
exec 2>&1
jq -nc '[range(70)|{key:"k\(69-.)",value:.}]|from_entries as $o|($o|.k5="x"|.n=1|del(.k60)), ($o|.m=2|length), $o.k5, $o.n, ($o+{p:1}|keys_unsorted[-1]), ($o+{q:1}|.p)'
#### assignment
exec 2>&1
echo '{"a":[1,2,3],"o":{"n":1}}' | jq -c '(.a[]*=2), (.o.n+=1), (.a+=[4]), (.p.q.r=1), (.a[5]=0), (.a|=map(.+1)), (.x//="d"), ((.a[]|select(.>1))|=0), (.a[1:]=["x"]), del(.a[0,2]), del(.a[]|select(.==2)), (.o=.a), setpath(["o","m"];2), delpaths([["a"]]), getpath(["o","n"]), [path(..)], ((..|numbers)|=.+1), del(.a[1:]), .'
#### collections
exec 2>&1
echo '[{"n":"b","v":2},{"n":"a","v":2},{"n":"c","v":1}]' | jq -c 'sort_by(.v,.n), (group_by(.v)|map({v:.[0].v,c:length})), unique_by(.v), min_by(.v), max_by(.v), (map(.v)|add/length, unique, min, max, reverse, index(2), indices(2)), any(.v>1), all(.v>1), (map({(.n):.v})|add), INDEX(.n), first, last, (map(.n)|join(",")), sort_by(-.v), map(has("n")), map(select(.n|IN("a","c")))'
#### arrays
exec 2>&1
jq -nc '([1,[2,[3]]]|flatten,flatten(1)), ([[1,2],[3]]|transpose), ([1,2,3,1]-[1]), ([[1,2],[3,4]]|[combinations]), [range(2;10;3)], [limit(2;range(9))], first(range(3;9)), ([null,true,false,"a",1,[],{}]|sort), ([]|add,min,any,all), ([1,null,"a",true]|join("-")), ({a:[1,"xyz"]}|contains({a:["y"]})), ([1]|inside([1,2])), isempty(empty), nth(1;5,6,7)'
#### strings
exec 2>&1
jq -nc '"Foo Bar" | length, ascii_downcase, split(" "), ltrimstr("Foo "), rtrimstr("x"), startswith("F"), endswith("x"), .[1:3], (explode|implode), .*2, ./"o", index("o"), ("12"|tonumber), ([1]|tojson|fromjson), ("é"|length,utf8bytelength), contains("oo")'
#### regex
exec 2>&1
jq -nc '"ab12 CD34" | test("cd"), test("cd";"i"), [scan("[0-9]+")], [scan("([a-z])([a-z])")], capture("(?<l>[a-z]+)(?<n>\\d+)"), sub("\\d";"#"), gsub("\\d";"#"), gsub("(?<x>[a-z])";"<\(.x)>"), match("(\\d)(x)?"), [splits(" +")], split("\\d+";null), gsub("^\\s+|\\s+$";""), test("b(?=1)"), sub("zz";"y")'
#### formats
exec 2>&1
echo '["a b","q\"t",1,null,true]' | jq -r '@csv, @tsv, @sh, @json, (.[0]|@base64,(@base64|@base64d),@uri), ("<&>"|@html), @uri "x=\(.[0])&y", @text'
#### control
exec 2>&1
jq -nc '(1,null,false|if . then "t" elif .==null then "n" else "f" end), (null//1), ((1,null,2)//3), (try error("x") catch .), ([1,"a"]|map(try (.+1) catch "bad")), (reduce range(5) as $i (0;.+$i)), [foreach (1,2,3) as $i (0;.+$i;[$i,.])], [1|while(.<9;.*2)], (1|until(.>99;.*3)), (label $o|1,break $o,2), (true and null), (null or 1), (1|not), ([2|recurse(if .>0 then .-1 else empty end)]), (0|until(.>=100000;.+1))'
#### definitions
exec 2>&1
jq -nc 'def inc(f): f+1; def add($a;$b): $a+$b; def fac: if .<2 then 1 else .*(.-1|fac) end; (2|inc(.*2)), add(1,2;10), (10|fac), ([1,[2]] as [$a,[$b]]|$a+$b), ({a:1,b:{c:2}} as {$a,b:{c:$c}}|[$a,$c]), (1 as $x|def f: $x; 2 as $x|f)'
#### numbers
exec 2>&1
echo '[1.0,1.50,1e3,0.00001,3.14159,100000000000,1e100,-0]' | jq -c '., map(floor)[:5], (1/3), (7%3), (-7%3), (2|sqrt), pow(2;10), (2.5|round), (0.1+0.2), (.[0]|tostring), (-1|length), 1e1000'
#### dates
exec 2>&1
jq -nc '1700000000|todate, gmtime, (gmtime|mktime), strftime("%Y/%m/%d %H"), ("2024-01-02T03:04:05Z"|fromdate), ("2024-03-01"|strptime("%Y-%m-%d")|mktime)'
#### output
exec 2>&1
echo '{"a":[],"b":{},"c":[1,{"d":"é\n\u0001\u007f😀"}]}' > f; jq . f; jq --tab .c f; jq --indent 1 .c f; jq -ac .c f; jq -j '.c[0],"x"' f; jq -r '.c[1].d' f; jq -C .c f | cat -v; jq -c < f
#### inputs
exec 2>&1
printf '1 2\n3' | jq -sc .; printf 'a\nb\n' | jq -R .; printf 'a\nb\n' | jq -Rsc 'split("\n")'; seq 3 | jq -nc '[inputs]'; seq 4 | jq -c '[.,input]'; printf 'a\nb' | jq -Rnc '[inputs]'; echo '{"a":1}' > x; echo '{"b":2}' > y; jq -sc '.[0]*.[1]' x y; jq input_filename x; jq -c --stream . x; jq . /dev/null; jq -s . /dev/null
#### arguments
exec 2>&1
echo '[1]' > j; echo 'raw' > r; echo '.+1' > p; X=e jq -nc --arg a 1 --argjson b '{"c":2}' --slurpfile s j --rawfile r r '[$a,$b,$s,$r,env.X,$ENV.X,$ARGS.named.a]'; jq -nc '$ARGS.positional' --args a b; jq -nc '$ARGS.positional' --jsonargs 1 '{}'; echo 1 | jq -f p
#### faults
exec 2>&1
echo '{"a":"s"}' > f; for q in '.a.b' '.[0]' '.a[]' '.a+1' '.x[]' 'error("boom")' 'error({a:1})' '.a|keys' '.a-.' '(.a|length)/0'; do jq "$q" f; echo $?; done; for q in nope '$x' '.[' ; do jq "$q" f 2>/dev/null; echo $?; done; jq . nope; echo $?; printf '1\n"a"\n2\n' | jq '.+1' 2>/dev/null; echo $?; echo '{"a":1' | jq .; echo $?; echo '1 nope' | jq . 2>/dev/null; echo $?
#### status
exec 2>&1
for q in true false null 1 empty; do echo '{}' | jq -e $q; echo $?; done; jq -n '"bye\n"|halt_error(3)'; echo $?; jq -n '1|debug|empty'; echo '{}' | jq empty; echo $?
#### recipes
exec 2>&1
echo '{"items":[{"id":1,"t":["a"],"m":{"k":"v"}},{"id":2,"t":[],"m":null}],"scripts":{"b":"x","a":"y"}}' > f; for q in '.items|map(.id)|@csv' '.scripts|to_entries[]|"\(.key)=\(.value)"' '.items[]|select(.t|length>0).id' '.items[]|.m.k//"none"' '[.items[].t[]]|length' '.items|=map(del(.m))' '.items[]|select(.t|index("a"))|.id' '[paths(scalars)|join(".")]' '..|.k? // empty' '.items|(.[0]|keys_unsorted) as $k|$k,(.[]|[.[$k[]]|tostring])|@tsv' '.scripts+={c:"z"}|.scripts' '.items|map({(.id|tostring):.t})|add' 'del(..|nulls)' '.items[0]|with_entries(select(.key!="m"))' '.items|sort_by(.id)|reverse|.[0].id' '.items[]|[.id,(.t|join(";"))]|join(" ")' '{n:(.items|length),ok:(.items|all(.id>0))}' '.items[1:]|tojson' '.scripts|keys[]' '.items[].id|if .>1 then "big" else "small" end' 'has("x"),(.items|type)' '[.[]|length]' '.items|map(.m|values)' '[leaf_paths]|length' '.items[]as{id:$i}|$i' '.scripts|[.[]]|unique|ascii_downcase?' 'try error catch "e"' '$__loc__' '.["scripts"]["a"]' '.items[0].t[0]|ascii_upcase|@json' '[.items[]|.id]|"\(min)-\(max)"' 'getpath(["a","b"])' 'to_entries|map(.key)' '.items|flatten|length' 'splits("a")?' '.items|map(select(.id==(1,2)))|length' '.a.b.c=1|.a' '.items[0].id|tostring|.*3' '[.items[].id]|tojson|test("2")' '@base64|length' '.scripts|map_values(.+"!")' '[splits("x")?]' 'ltrimstr(1)|type' '.items|to_entries|map(.key)' 'env|type' '[range(0)]|first,last' '{} as {a:$x}|$x' '.items[0].id.x // 5' ; do jq -rc "$q" f 2>/dev/null || echo "failed $?"; done
#### quirks
exec 2>&1
t() { echo '{"a":[3,1,2],"o":{"b":"x y","n":null,"f":false},"s":"é,b"}' | jq "$@"; echo "[$?]"; }; t -c '.o|to_entries|map(select(.value))'; t '.o.f//"d"'; t -r '.o|[.[]]|@tsv'; t -c '.a|=sort|.a'; t -c '.s/","'; t -c '.a|[.[]|tostring]|add'; t -e '.o.n'; t -c '.o|del(.b,.n)'; t -c '[.a[]as$x|$x*2]'; t -c '.a|{min:min,"max":max,avg:(add/length)}'; t -r '.o.b|@sh,@uri'; t -c '.o|with_entries(.value|=tostring)'; t -c '.a|.[1:][0],.[-1:],.[:-1]'; t -c 'path(.a[0]),[paths(type=="boolean")]'; t -c '.o|keys|.[0]as$k|{($k):1}'; t -r '"\(.a)\t\(.o.n)"'; t -c '.a|map(.+1)|map(select(.%2==0))'; t -c '{a,s}|tojson|fromjson'; t -S -c .o; t -c '.z+=[1]|.z'; t -c '.a-[1]|index(2)'; t --arg k b '.o[$k]'; t -c '.a|contains([1]),inside([1,2,3,4]),any(.==2)'; t -c '[.o[]|type]'; t -c '.s|ascii_downcase|explode'; t -c 'try(.a.x)catch .'; t -c '.a|to_entries[0]'; t -c '.o|map_values(empty)'; t -c '[.a,.a]|flatten|unique'; t -c '.a|reduce .[]as$x({};.["k\($x)"]=$x)'; t -r '.a|map(tostring)|join(", ")'; t -c '[.a[]|{k:(.%2),v:.}]|group_by(.k)|map({key:(.[0].k|tostring),value:map(.v)})|from_entries'; t '.s|test("^É";"i")'; t -c '.s|sub("(?<x>.),";"\(.x)\(.x)")'; t -c 'if .a then 1 else 2 end,(.a|length>2 and .[0]==3)'; t -c '..|strings'; t -c '.a|first(.[]|select(.<3)),last(.[])'; t -c '.a[1:2]|=map(.*10)|.a'; t -c '.o|has("n"),(.n|not)'; t -r '.a[0]|.*100/7|floor/100'; t -c 'getpath(["o","b"])|splits(" ")'; t -c '.a|tostream'; t -c '[{"name":"k","value":1}]|from_entries'; t -c '.o|length,(.b|length),(.n|length)'; t --raw-output --compact-output '.a,.s'; t -c '.a|bsearch(2)?,(sort|.[length/2|floor])'; t -c '"1.2.3"|split(".")|map(tonumber)|.[2]+=1|join(".")'
#### values-that-grow-stay-apart
jq -nc 'reduce range(2000) as $i ([]; . + [$i]) | [. + ["a"], . + ["b"], .] | map(.[-1])'; jq -nc 'reduce range(2000) as $i (""; . + "x") | [. + "a", . + "b", .] | map(.[-1:])'; jq -nc 'reduce range(1100) as $i ({}; .["k\($i)"] = $i) | [.k1024 = "a", .new = "b", .] | map([length, .k31, .k1024, .new])'
