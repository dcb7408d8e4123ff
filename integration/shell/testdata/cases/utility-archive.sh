# needs: [[ $(awk --version) == 'GNU Awk 5.2'* ]] && [[ $(ls --version) == *'coreutils) 9.1'* ]]
#### tar-create
exec 2>&1
mkdir -p p/s; echo a > p/a; echo b > p/s/b.log; ln -s a p/l; ln p/a p/h; chmod 750 p/a; touch -hd '2020-01-02 03:04' p/* p/s/* p; tar --sort=name -cvf t.tar p; wc -c < t.tar; tar tvf t.tar --numeric-owner; tar cf - --exclude='*.log' -C p . | tar t | sort; tar --sort=name --owner=0 --group=0 --numeric-owner --mtime=2021-01-01 -cf - p | tar tv; find p -name '*.log' | tar -cf - -T - | tar -tf -; tar -rf t.tar -C p/s b.log; tar tf t.tar | tail -2
#### tar-extract
exec 2>&1
mkdir -p p/s o q r; echo a > p/a; echo b > p/s/b; ln -s a p/l; ln p/a p/h; chmod 700 p/a; touch -d @1000 p/a p/s; tar --sort=name -czf t.tgz p; tar -xvf t.tgz -C o; stat -c '%n %a %h %Y' o/p/a o/p/s; readlink o/p/l; tar xzf t.tgz -C q --strip-components=1; ls q; tar -xf t.tgz -C r p/s; find r | sort; tar -xOf t.tgz p/s/b; tar -tf t.tgz --wildcards '*/b'; echo changed > p/s/b; tar xf t.tgz; cat p/s/b; tar xkf t.tgz p/s/b; tar -cf - --transform 's,^p,z,' p/a | tar t
#### tar-faults
exec 2>&1
tar -tf nope; echo $?; tar -cf t.tar nope; echo $?; echo a > f; tar cf t.tar f; tar xf t.tar g; echo $?; seq 999 > junk; tar tf junk 2>/dev/null; echo $?; tar cf x.tar 2>&1 | head -1; tar -xf t.tar -C nope; mkdir d; (cd d; tar cf ../u.tar ../f); tar tf u.tar; tar cf u.tar "$PWD/f"; tar -cf d/self.tar d 2>/dev/null; tar tf d/self.tar
#### gzip
exec 2>&1
seq 1000 > f; chmod 640 f; touch -d @5000 f; gzip f; ls; stat -c '%a %Y' f.gz; gzip -t f.gz; gzip -l f.gz | awk '{print $2, $4}'; gzip f.gz; gunzip -k f; gunzip f.gz; echo $?; gzip -9f f; cat f.gz f.gz | zcat | wc -l; echo hi | gzip | gzip -d; gzip -dc f.gz | tail -1; echo x > p; gunzip p; zcat p; echo $?; zcat -f p; gzip nope; head -c 50 f.gz > cut.gz; gunzip cut.gz; mkdir d; cp p d; gzip d; gzip -r d; ls . d
#### more
exec 2>&1
mkdir -p s/d o; echo 1 > s/a; echo 2 > s/d/b; tar -C s -czf t.tar.gz .; tar tzf t.tar.gz | sort; tar -xzf t.tar.gz -C o ./d/b; find o -type f; tar cf - s | (cd o; tar xf -); diff -r s o/s; tar czf - s | gunzip | tar t | wc -l; tar --create --file=u.tar --exclude=d s; tar --list --file u.tar; gzip u.tar; tar tf u.tar.gz; tar -caf v.tgz s/a; gzip -t v.tgz; tar cf w.tar s/ --exclude s/a 2>/dev/null; tar cf x.tar --exclude=s/d s/; tar tf x.tar; tar -czvf y.tgz s/a s/d/b; tar -xzvf y.tgz --strip-components 2; cat b; gzip -c s/a > a.gz; gzip -dc < a.gz; gunzip -c a.gz a.gz; tar -cf e.tar -T /dev/null; tar tf e.tar; : | tar t
#### gzip-over-a-file-keeps-the-inputs-mode
echo x >f; chmod 600 f; echo old >f.gz; chmod 644 f.gz; gzip -f f; stat -c %a f.gz
#### tar-without-directories-and-with-a-name-twice
mkdir -p a/b x; echo 1 >a/b/f; echo 2 >a/b/g; head -c 300000 /dev/zero >a/b/h; touch -d @1000 a/b/*; tar cf t a/b/f a/b/g; echo 3 >a/b/f; touch -d @2000 a/b/f; tar rf t a/b/f a/b/h; tar xf t -C x; cat x/a/b/[fg]; stat -c '%n %s %Y' x/a/b/*
