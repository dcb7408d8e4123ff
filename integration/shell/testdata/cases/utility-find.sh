# needs: [[ $(ls --version) == *'coreutils) 9.1'* ]]
#### tests
exec 2>&1
mkdir -p a/b e; echo x > a/F.txt; : > a/b/z.c; head -c 2000 /dev/zero > big; ln -s a l; ln -s no bad; chmod 755 big; set -f; for t in '-name *.txt' '-iname f*' '-name [a-b]' '-name [!a-e]*' '-path */b/*' '-type l' '-type f,l' '-xtype l' -empty '-type f -size 0' '-type f -size +3' '-type f -size -2k' '-size 2000c' '-type f -perm -u+x' '-perm 644' '-type f -perm /111' '-type f -executable' '-lname n*' '-maxdepth 1 -type d' '-mindepth 2' '! -type d -links 1' '-samefile big'; do echo "$t:" $(find . $t | sort); done
#### operators
exec 2>&1
touch a b c; find . -name a -o -name b | sort; find . -name a -o -name b -print; find . ! \( -name a -or -name . \) | sort; find a -false , -print; find a b -print -quit; find a -true -a -not -false; find . -type f -name a -prune
#### roots
exec 2>&1
mkdir -p d/e; ln -s d l; find d/ ./d l l/ nope; echo $?; find -L l; find -H l -type d; find d -depth; cd d; find; find -name e; find .. -maxdepth 0; ln -s .. e/up; find -L .
#### times
exec 2>&1
touch -d '10 days ago' old; touch -d '36 hours ago' mid; touch -d '5 minutes ago' new; for t in '-mtime +7' '-mtime -1' '-mtime 1' '-mtime +0' '-mtime 0' '-mmin -10' '-mmin +60' '-newer mid' '! -newer mid' '-newermt yesterday'; do echo "$t:" $(find . -type f $t | sort); done
#### regex
exec 2>&1
touch a.js b.ts c.tsx a+b; find . -regex '.*\.\(js\|ts\)' | sort; find . -regextype posix-extended -regex '.*\.tsx?' | sort; find . -iregex '.*/A.JS'; find . -regex 'a.js'
#### printf
exec 2>&1
mkdir d; echo abc > d/f; ln -s f d/l; touch -d '2020-01-02 03:04:05' d/f; find d/f -printf '%p|%f|%h|%s|%m|%M|%y|%d|%n|%5s|%-6f|%%\t\\\n%TY-%Tm-%Td %TH:%TM %T@ %T+ %TT\n%t\n'; find d/l -printf '%l %y %Y\n'; find d/ -maxdepth 0 -printf '%f|%P|%H\n'; find d -name f -print0 | od -c; find d -name f -fprint out; cat out; find d/f -ls | cut -c18-
#### exec
exec 2>&1
mkdir d; touch d/a d/b; find d -type f -exec echo x{}y {} \; | sort; find d -type f -exec echo {} + | wc -l; find d -name a -execdir echo {} \; ; find d -type f -exec test {} = d/a \; -print; find d -exec false \; ; echo $?; find d -exec false {} +; echo $?; find d -name no -exec echo {} +; find d -type f -exec sh -c 'echo $#' _ {} +; find . -name d -exec rm -r {} \; ; echo $?
#### delete
exec 2>&1
mkdir -p a/b c; touch a/b/f c/g; find . -name c -delete; echo $?; find a -delete; find . -delete; ls -A
#### pruning
exec 2>&1
mkdir -p {a,b,c}/{skip,keep}/x; find . -name skip -prune -o -name x -print | sort; find . \( -path ./a -o -path ./b \) -prune -o -type d -print | sort; find . -mindepth 2 -name 'k*' -prune | sort
#### faults
exec 2>&1
for t in -foo -name '-type x' '( -name a' '-name a b' '-exec echo' '-maxdepth x' '-o -name a' '-name a -o' '-newer nope' '-mtime x' '!'; do find . $t; echo $?; done
#### xargs
exec 2>&1
seq 5 | xargs; seq 5 | xargs -n2; printf 'a b\nc\n\nd\n' | xargs -L1 echo -; printf '"a b" c\\ d '"'e f'"'\n' | xargs -n1; printf 'a b\0c\0' | xargs -0 -n1; printf 'a,b c' | xargs -d, -n1; printf ' a b\nc\n' | xargs -I% echo [%] %; printf 'a b\nc\n' | xargs -d '\n' printf '<%s>'; xargs echo x < /dev/null; xargs -I{} echo x < /dev/null; echo a 'b c' | xargs -t echo; seq 2 > f; xargs -a f; seq 100000 | xargs | wc -w; echo a END b | xargs -E END; seq 9 | xargs -s 12
#### xargs-status
exec 2>&1
echo a | xargs false; echo $?; seq 3 | xargs -n1 sh -c 'echo $0; exit 255'; echo $?; echo a | xargs no_such 2>/dev/null; echo $?; echo "a 'b" | xargs >out 2>err; cat out err; seq 20 | xargs -P8 -n1 echo | sort -n | xargs; seq 2 | xargs -n1 sh -c 'cat; echo $0'; xargs -n0 </dev/null
#### cleanup
exec 2>&1
mkdir -p a/{b,c}/d 'a/s p'; touch a/b/{1,2}.tmp a/c/d/k.md 'a/s p/f g'; find a -name '*.tmp' -print0 | xargs -0 rm -v | sort; find a -type d -empty | sort; find a -depth -name '* *' -execdir bash -c 'mv "$1" "${1// /_}"' _ {} \; 2>/dev/null; find a -type f -exec basename {} \; | sort; find a -type f -printf '%d %h\n' | sort; find a -mindepth 1 -maxdepth 1 -type d -exec sh -c 'echo "$1 $(find "$1" -type f | wc -l)"' _ {} \; | sort; find a -type f -exec chmod 600 {} + -exec stat -c %a {} + | sort; find ./a// -name k.md; find a -name 'k.md' -o -name d -prune | sort; find a -ipath '*/C/*' -not -type d; find a -name '.*'; find "$PWD/a" -maxdepth 0 -printf '%f\n'; find a -type f -size -1 | wc -l; find a -user "$(id -u)" -name k.md
