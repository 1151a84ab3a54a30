// doublecross, under the MIT licence. Built from web/src by npm run build. See doublecross.d.mts.
var S=o=>Array.from({length:o},(t,e)=>e),E=(o,t)=>o.reduce((e,s)=>e+Number(t(s)),0);var[vt,nt,se,re,_]=S(5),yt=[nt,vt,_,se,re],U=3,P=2,D=4,k=class{constructor(t,e){this.board=t,this.drawn=e,this.outside=t.cells.length,this.sides=[...t.cellLines.
map(s=>E(s,n=>!e[n])),0],this.strings=this.findStrings(),this.offer=this.findOffer()}across=(t,e)=>this.board.lineCells[t][0]+this.board.lineCells[t][1]-e;otherLine=(t,e,s)=>this.
board.cellLines[e].find(n=>n!==s&&!t[n])??-1;closes(t){return!this.drawn[t]&&this.board.lineCells[t].some(e=>this.sides[e]===1)}isSafe(t){return this.board.lineCells[t].
every(e=>this.sides[e]!==1&&this.sides[e]!==2)}findStrings(){let{drawn:t,sides:e}=this,s=[...t],n=[];for(let r=0;r<t.length;r++){if(s[r])continue;let i=r,a=this.
board.lineCells[r][0];for(;e[a]===2&&(i=this.otherLine(t,a,i),a=this.across(i,a),i!==r););let c=[],h=a;for(;i>=0&&!s[i];)s[i]=!0,c.push(i),h=this.across(i,h),i=
e[h]===2?this.otherLine(t,h,i):-1;let m=c[c.length>>1],u=[a,h];yt[e[h]]<yt[e[a]]&&(u.reverse(),c.reverse());let g=u.map(p=>yt[e[p]]);n.push({lines:c,ends:u,kinds:g,
middle:m,length:c.length-+(g[0]!==_)})}return n}findOffer(){let{outside:t}=this,e=[...this.drawn],s=[...this.sides],n=[];for(let h=0;h<t;h++)for(let m=h;s[m]===
1;){let u=this.otherLine(e,m,-1);n.push(u),e[u]=!0,s[m]=0,m=this.across(u,m),m!==t&&s[m]--}let r=E(S(t),h=>this.sides[h]>0&&s[h]===0),i=n.filter(h=>!this.closes(
h)),a=i.find(h=>this.board.lineCells[h].some(m=>m===t||s[m]>0)),c=a!==void 0?P:i.length?D:0;return{boxes:r,price:c,deal:a??i.at(-1)??-1,sidesLeft:s,drawnAfter:e}}pruned(){
let{boxes:t,price:e,deal:s,sidesLeft:n}=this.offer;if(!t)return this.strings.map(h=>h.middle).sort((h,m)=>h-m);let r=S(this.drawn.length).filter(h=>this.closes(
h)),a=(e?this.board.lineCells[s].filter(h=>this.sides[h]&&!n[h]):[]).map(h=>this.otherLine(this.drawn,h,s)),c=r.find(h=>!a.includes(h));return c===void 0?[r[0],
s]:[c]}};function N(o){return typeof o=="string"?`"${o.length>60?`${o.slice(0,60)}\u2026`:o}"`:o instanceof Promise?"a promise (await it first)":Array.isArray(o)?"an arr\
ay":o===Object(o)?"an object":String(o)}function $(o,t,e,s){if(!o)throw new Error(`${t} must be ${e}, not ${N(s)}.`)}function W(o,t,e="option"){let s=Object.keys(
t).join(", ");$(Object.prototype.toString.call(o)==="[object Object]",`The ${e}s`,`an object with any of ${s}`,o);let n=Object.entries(Object(o)).filter(([,r])=>r!==
void 0);for(let[r]of n)if(!Object.hasOwn(t,r))throw new Error(`Unknown ${e} "${r}". Choose from: ${s}.`);return{...t,...Object.fromEntries(n)}}var _t=32,Et=(o,t)=>S(o).flatMap(e=>S(t(e)).map(s=>[e,s]));function ne(o){let t=(a,c)=>o[a]?.[c]==="1",e=Et(o.length+1,()=>o[0].length+1),s=e.filter(([a,c])=>t(
a,c)||t(a-1,c)).map(([a,c])=>[[a,c],[a,c+1]]),n=e.filter(([a,c])=>t(a,c)||t(a,c-1)).map(([a,c])=>[[a,c],[a+1,c]]),r=e.filter(([a,c])=>t(a,c)).map(([a,c])=>[[a,c],
[a,c+1],[a+1,c+1],[a+1,c]]),i=new Set(r.flat().map(String));return{dots:e.filter(a=>i.has(String(a))),lines:[...s,...n],cells:r}}function oe(o){let t=Et(o,r=>r+
1),e=t.map(([r,i])=>[[r+1,i],[r+1,i+1]]),s=t.flatMap(([r,i])=>[[[r,i],[r+1,i]],[[r,i],[r+1,i+1]]]),n=t.flatMap(([r,i])=>{let a=[[r,i],[r+1,i+1],[r+1,i]];return i<
r?[a,[[r,i],[r,i+1],[r+1,i+1]]]:[a]});return{dots:Et(o+1,r=>r+1),lines:[...e,...s],cells:n}}function ie(o){let t=o.replace(/\s/g,"").toLowerCase().replace("\xD7",
"x"),e=(...i)=>{if(!i.every(a=>a>=1&&a<=_t))throw new Error(`Board ${N(o)} is out of range: a side has 1 to ${_t} boxes.`)};if(t.startsWith("shape")){let[i,...a]=t.
split("-");if(i!=="shape"||a.some(c=>/[^01]/.test(c)))throw new Error(`Unknown shape ${N(o)}. Write 1 for a box and 0 for none, row by row, like shape-011-111.`);
if(!t.includes("1"))throw new Error(`The shape ${N(o)} has no box. Write 1 for each box.`);if(a.some(c=>c.length!==a[0].length))throw new Error(`The rows of ${N(
o)} differ in length. Fill the short ones with 0.`);return e(a.length,a[0].length),{name:t.includes("0")?t:`${a.length}x${a[0].length}`,rows:a}}let s=/^(?:tri(\d+)|(\d+)x(\d+)(dots|boxes)?)$/.
exec(t);if(!s)throw new Error(`Unknown board ${N(o)}. Write it like 5x5 (boxes), 6x6dots, tri4 or shape-011-111.`);let[n,r]=[s[2],s[3]].map(i=>Number(s[1]??i)-+(s[4]===
"dots"));return e(n,r),{name:s[1]?`tri${n}`:`${n}x${r}`,rows:S(n).map(()=>"1".repeat(r))}}function Ut(o,t){let{name:e,rows:s}=ie(o),n=e.startsWith("tri"),r=n?oe(
s.length):ne(s),i=new Map(r.dots.map((f,w)=>[String(f),w])),a=f=>f.map(w=>Number(i.get(String(w)))),c=r.lines.map(a),h=r.cells.map(a),m=new Map(c.flatMap(([f,w],v)=>[
[`${f},${w}`,v],[`${w},${f}`,v]])),u=h.map(f=>f.map((w,v)=>Number(m.get(`${w},${f.at(v-1)}`)))),g=h.length,p=c.map(()=>[g,g]);u.forEach((f,w)=>{for(let v of f)p[v][+(p[v][0]!==
g)]=w});let b=u.flatMap(f=>t==="swedish"?f:t==="icelandic"?[f[0],f[f.length-1]]:[]).filter(f=>p[f][1]===g).sort((f,w)=>f-w);if(b.length===c.length)throw new Error(
`A Swedish start leaves no line to draw on ${e}.`);if(u.some(f=>f.every(w=>b.includes(w))))throw new Error(`A Swedish start would close a box of ${e} that touch\
es no other.`);let O=([f,w])=>"a".repeat(w/26)+String.fromCharCode(97+w%26)+(f+1),l=r.dots.map(([f,w])=>n?[w+(s.length-f)/2,f*Math.sqrt(.75)]:[w,f]),d=r.lines.map(
f=>f.map(O).join("-"));return{name:e,dots:l,lines:c,cells:h,names:d,drawnAtStart:b,cellLines:u,lineCells:p}}var Pt=["empty","swedish","icelandic"],Ot=1,ht=class o{constructor(t="5x5",e={}){let s={misere:!1,extraTurn:!0,start:"empty",moves:[]},{moves:n,...r}=W(e,s,"rul\
e");if($(typeof t=="string","The board",'a name like "5x5"',t),$(typeof r.misere=="boolean","misere","true or false",r.misere),$(typeof r.extraTurn=="boolean","\
extraTurn","true or false",r.extraTurn),$(Array.isArray(n),"moves","an array of lines",n),!Pt.includes(r.start))throw new Error(`Unknown start ${N(r.start)}. Ch\
oose from: ${Pt.join(", ")}.`);this.board=Ut(t,r.start),this.rules=r,this.drawn=this.board.lines.map((i,a)=>this.board.drawnAtStart.includes(a)),this.owners=this.
board.cells.map(()=>-1),this.moves=[],this.toPlay=0;for(let i of n)this.draw(i)}get legal(){return S(this.drawn.length).filter(t=>!this.drawn[t])}get over(){return!this.
drawn.includes(!1)}get score(){return[0,1].map(t=>E(this.owners,e=>e===t))}get winner(){let[t,e]=this.score;return this.over&&t!==e?+(t<e!==this.rules.misere):null}draw(t){
let{names:e,cellLines:s,lineCells:n}=this.board;if(typeof t=="string"&&/^\s*\d+\s*$/.test(t))throw new Error(`The line "${t}" is a string. Give the number ${Number(
t)}, or a name like ${e[0]}.`);let r=typeof t=="string"?e.indexOf(t.toLowerCase().split("-").sort(ae).join("-")):t;if(!Number.isInteger(r)||!e[r])throw new Error(
`There is no line ${N(t)}. Give a number from 0 to ${e.length-1}, or a name like ${e[0]}.`);if(this.drawn[r])throw new Error(`Line ${r} (${e[r]}) is already dra\
wn.`);this.drawn[r]=!0,this.moves.push(r);let i=n[r].filter(a=>s[a]?.every(c=>this.drawn[c]));for(let a of i)this.owners[a]=this.toPlay;return i.length&&this.rules.
extraTurn||(this.toPlay=1-this.toPlay),i.length}undo(){let t=this.moves.pop();if(t===void 0)throw new Error("There is no move to undo.");this.drawn[t]=!1;let e=this.
board.lineCells[t].filter(s=>this.owners[s]>=0);for(let s of e)this.owners[s]=-1;return e.length&&this.rules.extraTurn||(this.toPlay=1-this.toPlay),t}copy(){let t={
drawn:[...this.drawn],owners:[...this.owners],moves:[...this.moves]};return Object.assign(Object.create(Object.getPrototypeOf(this)),this,t)}toJSON(){let{misere:t,
extraTurn:e,start:s}=this.rules,n=this.moves.map(r=>this.board.names[r]);return{version:Ot,board:this.board.name,misere:t,extra_turn:e,start:s,moves:n}}static fromJSON(t){
let e=typeof t=="string"?JSON.parse(t.replace(/^\ufeff/,"")):t;if(typeof e?.board!="string"||!e.moves)throw new Error("A record needs a board's name and moves. \
Save or post game.toJSON(), not the game itself.");if(e.version>Ot)throw new Error(`The record has format version ${e.version}, and this module reads up to ${Ot}\
.`);let s={...new o("1x1").toJSON(),players:null,forfeit:null},{board:n,misere:r,extra_turn:i,start:a,moves:c}=W(e,s,"key");return new this(n,{misere:r,extraTurn:i,
start:a,moves:c})}};function ae(o,t){let[e,s]=[o,t].map(n=>Number(n.replace(/\D/g,"")));return e-s||o.length-t.length||(o<t?-1:1)}var H=({rules:o})=>o.extraTurn&&
!o.misere,K=({score:o,toPlay:t})=>o[t]-o[1-t];function V(o){if(!(o instanceof ht))throw new Error(`A player needs a Game, not ${N(o)}. Game.fromJSON makes one f\
rom a record.`);if(o.over)throw new Error("The game is over, so there is no line to choose.")}var St=10,Dt=25*(St+1),lt=4,Bt=32,xt=4;function ce({strings:o,sides:t,drawn:e,offer:s},n){let r=o.filter(({kinds:l})=>l[0]===_),i=o.filter(({kinds:l})=>l[0]!==_&&
l[0]!==vt),a=i.filter(({length:l})=>l>=U),[c,h,m]=S(U).map(l=>E(i,d=>d.length===l)),u=E(a,({kinds:l})=>l[1]===nt),g=E(r,({length:l})=>l-2*D)+E(a,({length:l})=>l-
2*P),p=E(t,l=>l>0),y=E(e,l=>!l),b=y+p,O=[p,y,c,h,m,a.length,r.length,u,h+m,s.boxes,b,b+a.length];return[...O.map(l=>Math.log2(1+l)/2-1),...O.map(l=>1-2*(l%2)),...[
n/8,n/2,g/8,(n+s.boxes)/4].map(Math.tanh),...[s.price===P,s.price===D,c===0].map(Number),n/(p+Math.abs(n)+1)]}function jt(o,t){let{strings:e,sides:s,drawn:n}=o,
r=[0],i=s.map(c=>c>2?r.push(c)-1:0),a=n.map(()=>0);return e.forEach(({lines:c,kinds:h,length:m},u)=>{c.forEach((g,p)=>{let y=h[0]===_?0:h[0]===h[1]?Math.min(p,m-
p):p;a[g]=u*lt+Math.min(y,lt-1)})}),{tokens:e.map(({kinds:c,length:h})=>(5*c[0]+c[1])*(St+1)+Math.min(h,St)),lengths:e.map(({length:c})=>c),ends:e.map(({ends:c})=>c.
map(h=>i[h])),junctions:r,slots:a,summary:ce(o,t)}}function Ft(o,t){let e=S(t).map(()=>[]);for(let[s,n]of o.filter(([r,i])=>r&&i&&r!==i))e[s].push(n),e[n].push(
s);return o.map(([s,n])=>{if(!s||!n||s===n)return[+(s>0&&s===n),0,0,0];let r=e[s],i=r.filter(u=>u!==n).flatMap(u=>e[u]),a=i.filter(u=>u!==s).flatMap(u=>e[u]),[c,
h,m]=[r,i,a].map(u=>E(u,g=>g===n));return[0,c-1,h,m]})}function C(o,t,e=1){for(let s=0;s<o.length;s++)o[s]+=e*t[s];return o}function ot(o){for(let t=0;t<o.length;t++)o[t]=Math.max(o[t],0);return o}function he(o){let t=o.
reduce((n,r)=>n+r)/o.length,e=o.reduce((n,r)=>n+(r-t)**2,0)/o.length,s=Math.sqrt(e+1e-5);for(let n=0;n<o.length;n++)o[n]=(o[n]-t)/s;return o}function le(o,t,e){
let s=t.length,n=0;for(;n+4<=e.length;n+=4){let r=0,i=0,a=0,c=0;for(let h=0,m=n*s;h<s;h++,m++){let u=t[h];r+=o[m]*u,i+=o[m+s]*u,a+=o[m+2*s]*u,c+=o[m+3*s]*u}e[n]+=
r,e[n+1]+=i,e[n+2]+=a,e[n+3]+=c}for(;n<e.length;n++)for(let r=0;r<s;r++)e[n]+=o[n*s+r]*t[r];return e}function Gt(o,{width:t,rounds:e,hidden:s,cycles:n}){let r=(d,f)=>{
let w=o(d,f,t);return v=>new Float64Array(w.subarray(v*t,(v+1)*t))},i=(d,f,w,v=!0)=>{let M=o(`${d}.weight`,w,f),A=v?o(`${d}.bias`,w):new Float32Array(w);return I=>le(
M,I,new Float64Array(A))},a=r("token.weight",Dt),c=o("length",t),h=n?S(xt).map(r("cycles",xt)):[],m=S(e).map(d=>({sides:r(`rounds.${d}.sides.weight`,5),junction:i(
`rounds.${d}.junction`,t,2*t),reply:i(`rounds.${d}.reply`,t,t,!1),string:i(`rounds.${d}.string`,t,t),update:i(`rounds.${d}.update`,t,t,!1)})),u=i("context",t+Bt,
s),g=i("broadcast",s,t),p=[i("trunk.0",t+s,s),i("trunk.2",s,s)],y=i("question",s,t),b=i("answer",t,t),O=i("policy",t,lt),l=i("value",s,1);return({tokens:d,lengths:f,
ends:w,junctions:v,slots:M,summary:A},I=()=>{})=>{let Q=Ft(w,v.length),T=d.map((x,F)=>{let rt=C(a(x),c,f[F]/8);return h.reduce((R,G,L)=>C(R,G,Q[F][L]),rt)}),tt=x=>{
let F=T.reduce((rt,R)=>C(rt,R,.125),new Float64Array(t));return Float64Array.of(...F,...x)},et=x=>{let F=v.map(x.sides);T.forEach((R,G)=>w[G].forEach(L=>C(F[L],
R)));let rt=F.map((R,G)=>{if(I(),!G)return new Float64Array(t);let L=x.junction(he(R));return x.reply(L.subarray(0,t).map((gt,bt)=>gt*L[t+bt]))});T.forEach((R,G)=>{
I();let L=w[G].reduce((gt,bt)=>C(gt,rt[bt]),x.string(R));C(R,x.update(ot(L)))})};m.slice(0,-1).forEach(et);let st=ot(u(tt(A))),Qt=g(st);for(let x of T)C(x,Qt);et(
m[e-1]);let Lt=C(ot(p[1](ot(p[0](tt(st))))),st),te=y(Lt),ee=T.flatMap(x=>[...O(ot(C(b(x),te)))]);return{logits:M.map(x=>ee[x]),value:l(Lt)[0]}}}var fe=60,ue=1e-4,me={narrow:!0,temperature:0,variety:0,greed:0,caution:0,lapse:0};function Wt(o){let t=s=>(s=Math.imul(s^s>>>16,2246822507),s=Math.imul(s^s>>>13,
3266489909),(s^s>>>16)>>>0),e=t(o^t(o/4294967296));return()=>t(e=e+2654435769|0)/2**32}var Y=class{#t;constructor(t,e,s){this.header=t,this.sampling={...me,...t.
sampling},this.#t=Gt(e,t.shape),this.random=s}choose(t){let e=this.chances(t),s=this.random();return t.legal.find(n=>(s-=e[n])<0)??e.indexOf(Math.max(...e))}chances(t){
let{narrow:e,temperature:s,variety:n,greed:r,caution:i,lapse:a}=this.sampling;V(t);let{board:c,legal:h,moves:m}=t,u=new k(c,t.drawn),g=e&&H(t)?u.pruned():h,p=g.
length>1?this.evaluate(t).logits:[],y=g.map(v=>{let M=u.isSafe(v)?r+i:u.closes(v)?r:0;return(p[v]??0)+M}),b=3*m.length/Math.min(c.lines.length-c.drawnAtStart.length,
fe),O=Math.max(s,n*(1-b),ue),l=Math.max(...y),d=y.map(v=>Math.exp((v-l)/O)),f=E(d,v=>v),w=t.drawn.map(v=>v?0:a/h.length);return g.forEach((v,M)=>w[v]+=(1-a)*d[M]/
f),w}evaluate(t,e){V(t);let{logits:s,value:n}=this.#t(jt(new k(t.board,t.drawn),K(t)),e);return{logits:s.map((r,i)=>t.drawn[i]?-1/0:r),value:n}}};var Nt=Symbol("out of time");function X(o,t){return o=Math.imul(o^t^o>>>16,2246822507),o=Math.imul(o^o>>>13,3266489909),o^o>>>16}var q=class{keys=new Int32Array(
2*1048576);lows=new Int16Array(1048576).fill(-3e4);highs=new Int16Array(1048576).fill(3e4);deadline=1/0;nodes=0;tick(){if(++this.nodes%64===0&&performance.now()>
this.deadline)throw Nt}recall(t,e,s){let n=t&1048575;return this.keys[2*n]!==t||this.keys[2*n+1]!==e?0:this.lows[n]>=s?1:this.highs[n]<s?-1:0}remember(t,e,s,n){
let r=t&1048575;return(this.keys[2*r]!==t||this.keys[2*r+1]!==e)&&(this.keys[2*r]=t,this.keys[2*r+1]=e,this.lows[r]=-3e4,this.highs[r]=3e4),n?this.lows[r]=s:this.
highs[r]=s-1,n}};var z=0,it=1,kt=2,j=64,ft=(o,t,e)=>Math.min(o,t)|Math.max(o,t)<<8|e<<16,Z=o=>o&255,J=o=>o>>8&255,B=o=>o>>16,ut=(o,t,e)=>o-t+Math.abs(t+e),at=class{strings=new Int32Array(
j);count=0;boxes=0;key=0;check=0;given=0;price=0;read({strings:t,sides:e}){let s=kt,n=e.map(r=>r>2?s++:z);this.count=t.length,this.boxes=e.filter(Boolean).length,
t.forEach(({ends:r,kinds:i,length:a},c)=>{let[h,m]=i.map((u,g)=>u===_?it:u===nt?z:n[r[g]]);this.strings[c]=ft(h,m,a)}),this.#s()}cut(t,e){let{strings:s}=this;for(let c=0;c<
t.count;c++)s[c]=t.strings[c];this.count=t.count;let n=this.#t(e),r=Z(n),i=J(n);this.given=B(n),this.price=r===it?D:this.given>=U?P:0;let a=this.#e(i);if(a>=0){
let c=this.#t(a);this.given+=1+B(c),this.#e(Z(c)+J(c)-i)}else r!==i&&this.#e(r);this.boxes=t.boxes-this.given,this.#s()}#t(t){let e=this.strings[t];return this.
strings[t]=this.strings[--this.count],e}#e(t){if(t<kt)return-1;let{strings:e}=this,s=0,n=-1,r=-1;for(let c=0;c<this.count;c++){let h=+(Z(e[c])===t)+ +(J(e[c])===
t);h&&(s+=h,r=c,n<0&&(n=c))}if(s!==2)return s===1?n:-1;let i=e[n],a=e[r];if(n===r)e[n]=ft(it,it,B(i)+1);else{let c=Z(i)+J(i)-t,h=Z(a)+J(a)-t;e[n]=ft(c,h,B(i)+1+
B(a)),this.#t(r)}return-1}#s(){let{strings:t}=this,e=0,s=0;for(let i=0;i<this.count;i++){let a=B(t[i]);J(t[i])!==z||a>=U?t[e++]=t[i]:(s^=1<<a)&1<<a||(this.boxes-=
2*a)}for(let i=1;i<U;i++)s&1<<i&&(t[e++]=ft(z,z,i));let n=0,r=0;for(let i=0;i<e;i++)n=n+X(t[i],1013904242)|0,r=r+X(t[i],1541459225)|0;this.count=e,this.key=n,this.
check=r}get isSimple(){for(let t=0;t<this.count;t++)if(J(this.strings[t])>=kt||B(this.strings[t])<U)return!1;return!0}get simpleValue(){let t=[...this.strings.subarray(
0,this.count)].sort((r,i)=>i-r),[e,s]=[z,it].map(r=>t.filter(i=>Z(i)===r).map(B)),n=[0];s.forEach((r,i)=>n.push(-ut(r,D,n[i])));for(let r of e)n[0]=-ut(r,P,n[0]),
s.forEach((i,a)=>{n[a+1]=Math.max(-ut(r,P,n[a+1]),-ut(i,D,n[a]))});return n[s.length]}};var pe=1024,de=1024,Ht=2048,Xt=4096,mt=class{table=new q;#t=new at;#e=S(j).map(()=>S(j).map(()=>new at));#s=S(j).map(()=>new Int32Array(j));#r=new Int32Array(Xt);size(t){
return this.#n(t).chains.strings.length}reaches(t,e){let{chains:s,boxes:n,price:r}=this.#n(t);return this.#t.read(s),Object.assign(this.#t,{given:n,price:r}),this.#o(
this.#t,e,0)}#n({board:t,drawn:e}){let s=new k(t,e),{boxes:n,price:r,drawnAfter:i}=s.offer;return{chains:n?new k(t,i):s,boxes:n,price:r}}#o(t,e,s){let{given:n,price:r}=t;
return r&&n-r>=e?!0:this.#i(t,e-n,s)||r>0&&!this.#i(t,n-2*r-e+1,s)}#i(t,e,s){let{table:n}=this,{key:r,check:i,boxes:a,count:c,strings:h}=t;if(e+=e+a&1,e>a||e<=-a)
return e<=-a;let m=n.recall(r,i,e);if(m)return m>0;if(n.tick(),t.isSimple)return n.remember(r,i,e,t.simpleValue>=e);let u=this.#e[s],g=this.#s[s],p=0;for(let y=0;y<
c;y++){let b=u[y];if(b.cut(t,y),b.price&&b.price-b.given<e)continue;let O=n.recall(b.key,b.check,1-e-b.given);if(O>0)continue;if(O<0&&!b.price)return n.remember(
r,i,e,!0);let d=(pe*b.count+de*b.given-this.#r[Yt(h[y],s)])*j+y,f=p++;for(;f&&g[f-1]>d;f--)g[f]=g[f-1];g[f]=d}for(let y=0;y<p;y++){let b=g[y]&j-1,O=Yt(h[b],s),l=!this.#o(
u[b],1-e,s+1);if(this.#r[O]+=(l?Ht:-Ht)-this.#r[O]>>5,l)return n.remember(r,i,e,!0)}return n.remember(r,i,e,!1)}},Yt=(o,t)=>X(o,t&1)&Xt-1;var pt=class{table=new q;size(t){return t.legal.length}reaches({board:t,drawn:e,legal:s,rules:n},r){let{table:i}=this,a=[...e],c=[...t.cellLines.map(l=>E(l,d=>!e[d])),
-1],h=n.misere?-1:1,[m,u]=[1013904242,1541459225].map(l=>e.map((d,f)=>X(f,l))),g=l=>Math.min(...t.lineCells[l].map(d=>c[d]<0?4:c[d])),p=s.sort((l,d)=>g(d)-g(l)),
y=(l,d,f,w)=>{if(l+=l+d&1,l>d||l<=-d)return l<=-d;let v=i.recall(f,w,l);if(v)return v>0;i.tick();for(let M of[!n.misere,n.misere])for(let A of p){let[I,Q]=t.lineCells[A],
T=+(c[I]===1)+ +(c[Q]===1);if(a[A]||T>0!==M)continue;a[A]=!0,c[I]--,c[Q]--;let tt=T>0&&n.extraTurn,et=l-h*T,st=y(tt?et:1-et,d-T,f^m[A],w^u[A])===tt;if(c[I]++,c[Q]++,
a[A]=!1,st)return i.remember(f,w,l,!0)}return i.remember(f,w,l,!1)},[b,O]=[m,u].map(l=>p.reduce((d,f)=>d^l[f],0));return y(r,E(c,l=>l>0),b,O)}};var we={leaf:16,easy:22,reach:34},ge={leaf:11,easy:15,reach:24},dt=class{constructor(t){this.search=H(t)?new mt:new pt,this.sizes=H(t)?we:ge}stopAt(t){this.search.
table.deadline=t}tick=()=>this.search.table.tick();isWithin(t,e){return this.search.size(t)<=this.sizes[e]}secures(t,e,s){return e!==t.toPlay?!this.secures(t,t.
toPlay,1-s):this.search.reaches(t,s-K(t)*(t.rules.misere?-1:1))}result(t,e){return this.secures(t,e,1)?1:this.secures(t,e,0)?0:-1}};var be=1,ye=1.5,ve=.001,$t=.85,Ee=.1,ct=o=>H(o)?new k(o.board,o.drawn).pruned():o.legal,wt=class o{branches=[];visits=1;guess=0;value=0;proven=!1;constructor(t,e){
this.game=t,this.seat=e,this.sign=t.toPlay===e?1:-1}expand(t,e){let{logits:s,value:n}=t.evaluate(this.game,e),r=ct(this.game),i=Math.max(...r.map(h=>s[h])),a=r.
map(h=>Math.exp((s[h]-i)/ye)),c=E(a,h=>h);this.branches=r.map((h,m)=>({line:h,prior:a[m]/c+ve,node:null})),this.value=this.guess=this.sign*$t*Math.min(1,Math.max(
-1,n))}visit(t,e){let{sign:s,branches:n}=this,r=n.map(({prior:a,node:c})=>{let h=c?s*c.value:s*this.value-Ee;return c?.proven?-1/0:h+be*a*Math.sqrt(this.visits)/
(1+(c?.visits??0))}),i=n[r.indexOf(Math.max(...r))];i.node?i.node.visit(t,e):i.node=this.#t(i.line,t,e),this.visits++,this.#e()}#t(t,e,s){let n=this.game.copy();
for(let i=[t];i.length===1;i=ct(n))n.draw(i[0]);let r=new o(n,this.seat);return r.proven=s.isWithin(n,"leaf"),r.proven?r.value=s.result(n,this.seat):r.expand(e,
s.tick),r}#e(){let t=this.branches.flatMap(({node:r})=>r??[]),e=t.filter(r=>!r.proven),s=Math.max(...t.filter(r=>r.proven).map(r=>this.sign*r.value)),n=(this.guess+
E(e,r=>r.visits*r.value))/(1+E(e,r=>r.visits));this.proven=s===1||!e.length&&t.length===this.branches.length,this.value=this.sign*(this.proven?s:Math.max(s,this.
sign*n))}get ranking(){let t=({prior:e,node:s})=>s?.proven?e+(this.sign*s.value>=this.sign*this.value?1e9:this.sign*s.value-2):e+(s?.visits??0);return[...this.branches].
sort((e,s)=>t(s)-t(e)).map(({line:e})=>e)}};var Oe=.35,Jt=144,Se=8,xe=2,Tt=class{#t;#e=null;constructor(t){$(t instanceof Y,"An expert's player","one from loadPlayer",t),this.#t=t}choose(t,e={}){Kt(e),V(t);
let s=ct(t);return s.length===1?s[0]:this.analyse(t,e).line}analyse(t,e={}){let s=performance.now(),n=Kt(e);V(t);let r=this.#s(t);r.stopAt(s+n);let i=new wt(t,t.
toPlay),a=t.board.cells.length-t.score[0]-t.score[1];At(()=>i.expand(this.#t,a>Jt?r.tick:void 0));let c=Math.max(-1,Math.min(1,K(t)*(t.rules.misere?-1:1)/a))*$t;
if(!i.branches.length)return{line:ke(t),chance:(1+c)/2,exact:!1};let h=r.isWithin(t,"reach"),m=s+n*(r.isWithin(t,"easy")?0:h?Oe:1);At(()=>{for(let p=performance.
now();!i.proven&&p+xe*(p-s)/i.visits<m;p=performance.now())i.visit(this.#t,r)});let u=i.proven?1:Math.min(1,Jt/a)**Se,g={line:i.ranking[0],chance:(1+u*i.value+(1-
u)*c)/2,exact:i.proven};return h&&At(()=>Ne(t,i.ranking,r,g)),g}#s(t){let e=String([t.board.name,t.rules.misere,t.rules.extraTurn]);return this.#e?.variant!==e&&
(this.#e={variant:e,solver:new dt(t)}),this.#e.solver}};function Ne(o,t,e,s){let n=(a,c)=>{let h=o.copy();return h.draw(a),e.secures(h,o.toPlay,c)},r=-1;for(let a of t){
if(r<0&&!s.exact&&(s.line=a),n(a,1))r=1;else if(r<0&&n(a,0))r=0;else continue;if(s.line=a,s.chance=Math.max(s.chance,.5),r===1)break}Object.assign(s,{line:r<0?t[0]:
s.line,chance:(1+r)/2,exact:!0});let i=r;for(;!n(s.line,i);)i--;for(let a of new Set([s.line,...t]))for(;n(a,i+1);i++)s.line=a}function ke(o){let t=new k(o.board,
o.drawn),e=new Map(t.strings.flatMap(({lines:n,length:r})=>n.map(i=>[i,r]))),s=n=>t.closes(n)?o.rules.misere?1/0:-1:e.get(n)??0;return ct(o).reduce((n,r)=>s(r)<
s(n)?r:n)}function At(o){try{o()}catch(t){if(t!==Nt)throw t}}function Kt(o){let{milliseconds:t}=W(o,{milliseconds:500});return $(Number.isFinite(t)&&t>0,"millis\
econds","a number above 0",t),t}var Vt=3,$e=32,Rt=8,Mt=o=>typeof o=="string"||o instanceof URL,zt=o=>Mt(o)&&!/^data:/.test(String(o))?o:"The file";function Ct(o,t){return(Mt(o)&&!/^(data|blob):/.
test(String(o))?String(o):import.meta.url).replace(/[^/\\?]*(\?.*)?$/,`${t}$1`)}async function Zt(o,t){let e=await globalThis.crypto?.subtle?.digest("SHA-256",await new Blob(
o).arrayBuffer()),s=n=>n.toString(16).padStart(2,"0");return!!e&&Array.from(new Uint8Array(e),s).join("")!==t}async function Ae(o){if(ArrayBuffer.isView(o))return new Uint8Array(
o.buffer,o.byteOffset,o.byteLength);if(/ArrayBuffer]$/.test(Object.prototype.toString.call(o)))return new Uint8Array(o);if(!Mt(o))throw new Error(`Give a tier's\
 bytes, or its URL, not ${N(o)}.`);let t=globalThis.process?.getBuiltinModule?.("node:fs/promises");if(t&&!/^(https?|data|blob):/i.test(String(o)))return t.readFile(
String(o).startsWith("file:")?new URL(o):o);let e=await fetch(o);if(!e.ok)throw new Error(`Cannot fetch ${o}: ${e.status} ${e.statusText}.`);return new Uint8Array(
await e.arrayBuffer())}function Te(o){let t=new TextDecoder().decode(o.subarray(0,200));return/^\s*</.test(t)?", but an HTML page. Check its URL: some servers s\
end a page in place of a missing file":t.startsWith("version https://git-lfs")?", but a Git LFS pointer. Fetch the file with git lfs pull":""}async function qt(o){
let t=await Ae(o),e=p=>new Error(`${zt(o)} ${p}.`),s=p=>e(`is damaged: ${p}. Use another copy`),n=p=>{try{return Object(JSON.parse(p))}catch{throw s("its header\
 is cut short or garbled")}},r=new DataView(t.buffer,t.byteOffset,t.byteLength);if(t[Rt]!==123)throw e(`is not a safetensors file${Te(t)}`);let i=Rt+Number(r.getBigUint64(
0,!0)),{__metadata__:a,...c}=n(new TextDecoder().decode(t.subarray(Rt,i)));if(typeof a?.doublecross!="string")throw e("is not a doublecross checkpoint or tier");
let h=n(a.doublecross);if(h.version>Vt)throw e(`has format version ${h.version}, and this module reads up to ${Vt}. Export it again with --web`);if(!(h.version>=
1))throw e("has no valid format version");if(h.shares&&!/^\w[\w.-]*$/.test(h.shares.file))throw s("it shares its weights with no file");if(!h.shape)throw e("hol\
ds a custom network, which runs only in Python or as ONNX");let m=p=>{let[y,b]=[0,1].map(O=>i+c[p]?.data_offsets?.[O]);if(!(i<=y&&y<=b&&b<=t.length))throw s("it\
 is cut short");return new Uint8Array(t.subarray(y,b))},u=Object.keys(c).sort().map(m);if(await Zt([a.doublecross,...u],a.sha256))throw s("its checksum is wrong");
if(!(h.shape.rounds>=1&&h.shape.rounds<=$e))throw s("its shape is impossible");return{header:h,tensors:(p,...y)=>{let{dtype:b,shape:O,data_offsets:l}=c[`network\
.${p}`]??{},d=y.reduce((f,w)=>f*w,Float32Array.BYTES_PER_ELEMENT);if(b!=="F32"||String(O)!==String(y)||l[1]-l[0]!==d)throw s(`${p} is missing, or has the wrong \
shape or type`);return new Float32Array(m(`network.${p}`).buffer)},values:u}}async function It(o){let t=await qt(o),{shares:e}=t.header;if(!e)return t;let s=r=>{
throw new Error(`${zt(o)} shares its weights with ${e.file}. ${r} Keep the two together, or export with --no-share.`)},n=await qt(Ct(o,e.file)).catch(r=>s(r.message));
return await Zt(n.values,e.sha256)&&s("That file has changed."),{...n,header:{...t.header,shares:null}}}async function Re(o,t={}){let{seed:e,level:s}=W(t,{seed:void 0,level:void 0});$(e===void 0||Number.isSafeInteger(e),"seed","a whole number",e);let n=typeof s=="\
number"?`level${s}`:String(s);$(s===void 0||/^(easy|medium|hard|level([1-9]|10))$/.test(n),"level",'1 to 10, "easy", "medium" or "hard"',s);let{header:r,tensors:i}=await It(
o),a=r.card?.levels?.[n];return a?r={...r,sampling:a,card:{tier:n}}:s!==void 0&&({header:r,tensors:i}=await It(Ct(o,`${n}.safetensors`)).catch(c=>{throw new Error(
`${n} is not in that file, nor in one beside it. Export it again with --web. ${c.message}`)})),new Y(r,i,e===void 0?Math.random:Wt(e))}export{Tt as Expert,ht as Game,Y as Player,Re as loadPlayer};
