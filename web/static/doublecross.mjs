// doublecross, under the MIT licence. Built from web/src by npm run build. See doublecross.d.mts.
var x=n=>Array.from({length:n},(t,e)=>e),E=(n,t)=>n.reduce((e,s)=>e+Number(t(s)),0);var[vt,ot,ne,oe,_]=x(5),yt=[ot,vt,_,ne,oe],U=3,P=2,D=4,A=class{constructor(t,e){this.board=t,this.drawn=e,this.outside=t.cells.length,this.sides=[...t.cellLines.
map(s=>E(s,o=>!e[o])),0],this.strings=this.findStrings(),this.offer=this.findOffer()}across=(t,e)=>this.board.lineCells[t][0]+this.board.lineCells[t][1]-e;otherLine=(t,e,s)=>this.
board.cellLines[e].find(o=>o!==s&&!t[o])??-1;closes(t){return!this.drawn[t]&&this.board.lineCells[t].some(e=>this.sides[e]===1)}isSafe(t){return this.board.lineCells[t].
every(e=>this.sides[e]!==1&&this.sides[e]!==2)}findStrings(){let{drawn:t,sides:e}=this,s=[...t],o=[];for(let r=0;r<t.length;r++){if(s[r])continue;let i=r,a=this.
board.lineCells[r][0];for(;e[a]===2&&(i=this.otherLine(t,a,i),a=this.across(i,a),i!==r););let c=[],h=a;for(;i>=0&&!s[i];)s[i]=!0,c.push(i),h=this.across(i,h),i=
e[h]===2?this.otherLine(t,h,i):-1;let m=c[c.length>>1],f=[a,h];yt[e[h]]<yt[e[a]]&&(f.reverse(),c.reverse());let w=f.map(p=>yt[e[p]]);o.push({lines:c,ends:f,kinds:w,
middle:m,length:c.length-+(w[0]!==_)})}return o}findOffer(){let{outside:t}=this,e=[...this.drawn],s=[...this.sides],o=[];for(let h=0;h<t;h++)for(let m=h;s[m]===
1;){let f=this.otherLine(e,m,-1);o.push(f),e[f]=!0,s[m]=0,m=this.across(f,m),m!==t&&s[m]--}let r=E(x(t),h=>this.sides[h]>0&&s[h]===0),i=o.filter(h=>!this.closes(
h)),a=i.find(h=>this.board.lineCells[h].some(m=>m===t||s[m]>0)),c=a!==void 0?P:i.length?D:0;return{boxes:r,price:c,deal:a??i.at(-1)??-1,sidesLeft:s,drawnAfter:e}}pruned(){
let{boxes:t,price:e,deal:s,sidesLeft:o}=this.offer;if(!t)return this.strings.map(h=>h.middle).sort((h,m)=>h-m);let r=x(this.drawn.length).filter(h=>this.closes(
h)),a=(e?this.board.lineCells[s].filter(h=>this.sides[h]&&!o[h]):[]).map(h=>this.otherLine(this.drawn,h,s)),c=r.find(h=>!a.includes(h));return c===void 0?[r[0],
s]:[c]}};function N(n){return typeof n=="string"?`"${n.length>60?`${n.slice(0,60)}\u2026`:n}"`:n instanceof Promise?"a promise (await it first)":Array.isArray(n)?"an arr\
ay":n===Object(n)?"an object":String(n)}function k(n,t,e,s){if(!n)throw new Error(`${t} must be ${e}, not ${N(s)}.`)}function W(n,t,e="option"){let s=Object.keys(
t).join(", ");k(Object.prototype.toString.call(n)==="[object Object]",`The ${e}s`,`an object with any of ${s}`,n);let o=Object.entries(Object(n)).filter(([,r])=>r!==
void 0);for(let[r]of o)if(!Object.hasOwn(t,r))throw new Error(`Unknown ${e} "${r}". Choose from: ${s}.`);return{...t,...Object.fromEntries(o)}}var _t=32,Et=(n,t)=>x(n).flatMap(e=>x(t(e)).map(s=>[e,s]));function ie(n){let t=(a,c)=>n[a]?.[c]==="1",e=Et(n.length+1,()=>n[0].length+1),s=e.filter(([a,c])=>t(
a,c)||t(a-1,c)).map(([a,c])=>[[a,c],[a,c+1]]),o=e.filter(([a,c])=>t(a,c)||t(a,c-1)).map(([a,c])=>[[a,c],[a+1,c]]),r=e.filter(([a,c])=>t(a,c)).map(([a,c])=>[[a,c],
[a,c+1],[a+1,c+1],[a+1,c]]),i=new Set(r.flat().map(String));return{dots:e.filter(a=>i.has(String(a))),lines:[...s,...o],cells:r}}function ae(n){let t=Et(n,r=>r+
1),e=t.map(([r,i])=>[[r+1,i],[r+1,i+1]]),s=t.flatMap(([r,i])=>[[[r,i],[r+1,i]],[[r,i],[r+1,i+1]]]),o=t.flatMap(([r,i])=>{let a=[[r,i],[r+1,i+1],[r+1,i]];return i<
r?[a,[[r,i],[r,i+1],[r+1,i+1]]]:[a]});return{dots:Et(n+1,r=>r+1),lines:[...e,...s],cells:o}}function ce(n){let t=n.replace(/\s/g,"").toLowerCase().replace("\xD7",
"x"),e=(...i)=>{if(!i.every(a=>a>=1&&a<=_t))throw new Error(`Board ${N(n)} is out of range: a side has 1 to ${_t} boxes.`)};if(t.startsWith("shape")){let[i,...a]=t.
split("-");if(i!=="shape"||a.some(c=>/[^01]/.test(c)))throw new Error(`Unknown shape ${N(n)}. Write 1 for a box and 0 for none, row by row, like shape-011-111.`);
if(!t.includes("1"))throw new Error(`The shape ${N(n)} has no box. Write 1 for each box.`);if(a.some(c=>c.length!==a[0].length))throw new Error(`The rows of ${N(
n)} differ in length. Fill the short ones with 0.`);return e(a.length,a[0].length),{name:t.includes("0")?t:`${a.length}x${a[0].length}`,rows:a}}let s=/^(?:tri(\d+)|(\d+)x(\d+)(dots|boxes)?)$/.
exec(t);if(!s)throw new Error(`Unknown board ${N(n)}. Write it like 5x5 (boxes), 6x6dots, tri4 or shape-011-111.`);let[o,r]=[s[2],s[3]].map(i=>Number(s[1]??i)-+(s[4]===
"dots"));return e(o,r),{name:s[1]?`tri${o}`:`${o}x${r}`,rows:x(o).map(()=>"1".repeat(r))}}function Ut(n,t){let{name:e,rows:s}=ce(n),o=e.startsWith("tri"),r=o?ae(
s.length):ie(s),i=new Map(r.dots.map((u,g)=>[String(u),g])),a=u=>u.map(g=>Number(i.get(String(g)))),c=r.lines.map(a),h=r.cells.map(a),m=new Map(c.flatMap(([u,g],v)=>[
[`${u},${g}`,v],[`${g},${u}`,v]])),f=h.map(u=>u.map((g,v)=>Number(m.get(`${g},${u.at(v-1)}`)))),w=h.length,p=c.map(()=>[w,w]);f.forEach((u,g)=>{for(let v of u)p[v][+(p[v][0]!==
w)]=g});let y=f.flatMap(u=>t==="swedish"?u:t==="icelandic"?[u[0],u[u.length-1]]:[]).filter(u=>p[u][1]===w).sort((u,g)=>u-g);if(y.length===c.length)throw new Error(
`A Swedish start leaves no line to draw on ${e}.`);if(f.some(u=>u.every(g=>y.includes(g))))throw new Error(`A Swedish start would close a box of ${e} that touch\
es no other.`);let S=([u,g])=>"a".repeat(g/26)+String.fromCharCode(97+g%26)+(u+1),l=r.dots.map(([u,g])=>o?[g+(s.length-u)/2,u*Math.sqrt(.75)]:[g,u]),d=r.lines.map(
u=>u.map(S).join("-"));return{name:e,dots:l,lines:c,cells:h,names:d,drawnAtStart:y,cellLines:f,lineCells:p}}var Pt=["empty","swedish","icelandic"],St=1,lt=class n{constructor(t="5x5",e={}){let s={misere:!1,extraTurn:!0,start:"empty",moves:[]},{moves:o,...r}=W(e,s,"rul\
e");if(k(typeof t=="string","The board",'a name like "5x5"',t),k(typeof r.misere=="boolean","misere","true or false",r.misere),k(typeof r.extraTurn=="boolean","\
extraTurn","true or false",r.extraTurn),k(Array.isArray(o),"moves","an array of lines",o),!Pt.includes(r.start))throw new Error(`Unknown start ${N(r.start)}. Ch\
oose from: ${Pt.join(", ")}.`);this.board=Ut(t,r.start),this.rules=r,this.drawn=this.board.lines.map((i,a)=>this.board.drawnAtStart.includes(a)),this.owners=this.
board.cells.map(()=>-1),this.moves=[],this.toPlay=0;for(let i of o)this.draw(i)}get legal(){return x(this.drawn.length).filter(t=>!this.drawn[t])}get over(){return!this.
drawn.includes(!1)}get score(){return[0,1].map(t=>E(this.owners,e=>e===t))}get winner(){let[t,e]=this.score;return this.over&&t!==e?+(t<e!==this.rules.misere):null}draw(t){
let{names:e,cellLines:s,lineCells:o}=this.board;if(typeof t=="string"&&/^\s*\d+\s*$/.test(t))throw new Error(`The line "${t}" is a string. Give the number ${Number(
t)}, or a name like ${e[0]}.`);let r=typeof t=="string"?e.indexOf(t.toLowerCase().split("-").sort(he).join("-")):t;if(!Number.isInteger(r)||!e[r])throw new Error(
`There is no line ${N(t)}. Give a number from 0 to ${e.length-1}, or a name like ${e[0]}.`);if(this.drawn[r])throw new Error(`Line ${r} (${e[r]}) is already dra\
wn.`);this.drawn[r]=!0,this.moves.push(r);let i=o[r].filter(a=>s[a]?.every(c=>this.drawn[c]));for(let a of i)this.owners[a]=this.toPlay;return i.length&&this.rules.
extraTurn||(this.toPlay=1-this.toPlay),i.length}undo(){let t=this.moves.pop();if(t===void 0)throw new Error("There is no move to undo.");this.drawn[t]=!1;let e=this.
board.lineCells[t].filter(s=>this.owners[s]>=0);for(let s of e)this.owners[s]=-1;return e.length&&this.rules.extraTurn||(this.toPlay=1-this.toPlay),t}copy(){let t={
drawn:[...this.drawn],owners:[...this.owners],moves:[...this.moves]};return Object.assign(Object.create(Object.getPrototypeOf(this)),this,t)}toJSON(){let{misere:t,
extraTurn:e,start:s}=this.rules,o=this.moves.map(r=>this.board.names[r]);return{version:St,board:this.board.name,misere:t,extra_turn:e,start:s,moves:o}}static fromJSON(t){
let e=typeof t=="string"?JSON.parse(t.replace(/^\ufeff/,"")):t;if(typeof e?.board!="string"||!e.moves)throw new Error("A record needs a board's name and moves. \
Save or post game.toJSON(), not the game itself.");if(e.version>St)throw new Error(`The record has format version ${e.version}, and this module reads up to ${St}\
.`);let s={...new n("1x1").toJSON(),players:null,forfeit:null},{board:o,misere:r,extra_turn:i,start:a,moves:c}=W(e,s,"key");return new this(o,{misere:r,extraTurn:i,
start:a,moves:c})}};function he(n,t){let[e,s]=[n,t].map(o=>Number(o.replace(/\D/g,"")));return e-s||n.length-t.length||(n<t?-1:1)}var V=({rules:n})=>n.extraTurn&&
!n.misere,q=({score:n,toPlay:t})=>n[t]-n[1-t];function J(n){if(!(n instanceof lt))throw new Error(`A player needs a Game, not ${N(n)}. Game.fromJSON makes one f\
rom a record.`);if(n.over)throw new Error("The game is over, so there is no line to choose.")}var xt=10,Dt=25*(xt+1),ft=4,Bt=32,Ot=4;function le({strings:n,sides:t,drawn:e,offer:s},o){let r=n.filter(({kinds:l})=>l[0]===_),i=n.filter(({kinds:l})=>l[0]!==_&&
l[0]!==vt),a=i.filter(({length:l})=>l>=U),[c,h,m]=x(U).map(l=>E(i,d=>d.length===l)),f=E(a,({kinds:l})=>l[1]===ot),w=E(r,({length:l})=>l-2*D)+E(a,({length:l})=>l-
2*P),p=E(t,l=>l>0),b=E(e,l=>!l),y=b+p,S=[p,b,c,h,m,a.length,r.length,f,h+m,s.boxes,y,y+a.length];return[...S.map(l=>Math.log2(1+l)/2-1),...S.map(l=>1-2*(l%2)),...[
o/8,o/2,w/8,(o+s.boxes)/4].map(Math.tanh),...[s.price===P,s.price===D,c===0].map(Number),o/(p+Math.abs(o)+1)]}function jt(n,t){let{strings:e,sides:s,drawn:o}=n,
r=[0],i=s.map(c=>c>2?r.push(c)-1:0),a=o.map(()=>0);return e.forEach(({lines:c,kinds:h,length:m},f)=>{c.forEach((w,p)=>{let b=h[0]===_?0:h[0]===h[1]?Math.min(p,m-
p):p;a[w]=f*ft+Math.min(b,ft-1)})}),{tokens:e.map(({kinds:c,length:h})=>(5*c[0]+c[1])*(xt+1)+Math.min(h,xt)),lengths:e.map(({length:c})=>c),ends:e.map(({ends:c})=>c.
map(h=>i[h])),junctions:r,slots:a,summary:le(n,t)}}function Ft(n,t){let e=x(t).map(()=>[]);for(let[s,o]of n.filter(([r,i])=>r&&i&&r!==i))e[s].push(o),e[o].push(
s);return n.map(([s,o])=>{if(!s||!o||s===o)return[+(s>0&&s===o),0,0,0];let r=e[s],i=r.filter(f=>f!==o).flatMap(f=>e[f]),a=i.filter(f=>f!==s).flatMap(f=>e[f]),[c,
h,m]=[r,i,a].map(f=>E(f,w=>w===o));return[0,c-1,h,m]})}function I(n,t,e=1){for(let s=0;s<n.length;s++)n[s]+=e*t[s];return n}function it(n){for(let t=0;t<n.length;t++)n[t]=Math.max(n[t],0);return n}function fe(n){let t=n.
reduce((o,r)=>o+r)/n.length,e=n.reduce((o,r)=>o+(r-t)**2,0)/n.length,s=Math.sqrt(e+1e-5);for(let o=0;o<n.length;o++)n[o]=(n[o]-t)/s;return n}function ue(n,t,e){
let s=t.length,o=0;for(;o+4<=e.length;o+=4){let r=0,i=0,a=0,c=0;for(let h=0,m=o*s;h<s;h++,m++){let f=t[h];r+=n[m]*f,i+=n[m+s]*f,a+=n[m+2*s]*f,c+=n[m+3*s]*f}e[o]+=
r,e[o+1]+=i,e[o+2]+=a,e[o+3]+=c}for(;o<e.length;o++)for(let r=0;r<s;r++)e[o]+=n[o*s+r]*t[r];return e}function Gt(n,{width:t,rounds:e,hidden:s,cycles:o}){let r=(d,u)=>{
let g=n(d,u,t);return v=>new Float64Array(g.subarray(v*t,(v+1)*t))},i=(d,u,g,v=!0)=>{let R=n(`${d}.weight`,g,u),M=v?n(`${d}.bias`,g):new Float32Array(g);return L=>ue(
R,L,new Float64Array(M))},a=r("token.weight",Dt),c=n("length",t),h=o?x(Ot).map(r("cycles",Ot)):[],m=x(e).map(d=>({sides:r(`rounds.${d}.sides.weight`,5),junction:i(
`rounds.${d}.junction`,t,2*t),reply:i(`rounds.${d}.reply`,t,t,!1),string:i(`rounds.${d}.string`,t,t),update:i(`rounds.${d}.update`,t,t,!1)})),f=i("context",t+Bt,
s),w=i("broadcast",s,t),p=[i("trunk.0",t+s,s),i("trunk.2",s,s)],b=i("question",s,t),y=i("answer",t,t),S=i("policy",t,ft),l=i("value",s,1);return({tokens:d,lengths:u,
ends:g,junctions:v,slots:R,summary:M},L=()=>{})=>{let tt=Ft(g,v.length),T=d.map((O,F)=>{let nt=I(a(O),c,u[F]/8);return h.reduce(($,G,C)=>I($,G,tt[F][C]),nt)}),et=O=>{
let F=T.reduce((nt,$)=>I(nt,$,.125),new Float64Array(t));return Float64Array.of(...F,...O)},st=O=>{let F=v.map(O.sides);T.forEach(($,G)=>g[G].forEach(C=>I(F[C],
$)));let nt=F.map(($,G)=>{if(L(),!G)return new Float64Array(t);let C=O.junction(fe($));return O.reply(C.subarray(0,t).map((gt,bt)=>gt*C[t+bt]))});T.forEach(($,G)=>{
L();let C=g[G].reduce((gt,bt)=>I(gt,nt[bt]),O.string($));I($,O.update(it(C)))})};m.slice(0,-1).forEach(st);let rt=it(f(et(M))),ee=w(rt);for(let O of T)I(O,ee);st(
m[e-1]);let Ct=I(it(p[1](it(p[0](et(rt))))),rt),se=b(Ct),re=T.flatMap(O=>[...S(it(I(y(O),se)))]);return{logits:R.map(O=>re[O]),value:l(Ct)[0]}}}var me=1,pe=1.5,de=.001,Nt=.85,we=.1,at=(n,t=!0)=>t&&V(n)?new A(n.board,n.drawn).pruned():n.legal,K=class n{branches=[];visits=1;guess=0;value=0;proven=!1;constructor(t,e,s=!0){
this.prune=s,this.game=t,this.seat=e,this.sign=t.toPlay===e?1:-1}expand(t,e){let{logits:s,value:o}=t.evaluate(this.game,e),r=at(this.game,this.prune),i=Math.max(
...r.map(h=>s[h])),a=r.map(h=>Math.exp((s[h]-i)/pe)),c=E(a,h=>h);return this.branches=r.map((h,m)=>({line:h,prior:a[m]/c+de,visits:0,node:null})),this.value=this.
guess=this.sign*Nt*Math.min(1,Math.max(-1,o)),s}visit(t,e,s=this.#t()){s.node?s.node.proven||s.node.visit(t,e):s.node=this.#e(s.line,t,e),s.visits++,this.visits++,
this.#s()}#t(){let{sign:t,branches:e}=this,s=e.map(({prior:o,node:r})=>{let i=r?t*r.value:t*this.value-we;return r?.proven?-1/0:i+me*o*Math.sqrt(this.visits)/(1+
(r?.visits??0))});return e[s.indexOf(Math.max(...s))]}#e(t,e,s){let o=this.game.copy();for(let i=[t];i.length===1;i=at(o,this.prune))o.draw(i[0]);let r=new n(o,
this.seat,this.prune);return r.proven=s.isWithin(o,"leaf"),r.proven?r.value=s.result(o,this.seat):r.expand(e,s.tick),r}#s(){let t=this.branches.flatMap(({node:r})=>r??
[]),e=t.filter(r=>!r.proven),s=Math.max(...t.filter(r=>r.proven).map(r=>this.sign*r.value)),o=(this.guess+E(e,r=>r.visits*r.value))/(1+E(e,r=>r.visits));this.proven=
s===1||!e.length&&t.length===this.branches.length,this.value=this.sign*(this.proven?s:Math.max(s,this.sign*o))}get ranking(){let t=({prior:e,node:s})=>s?.proven?
e+(this.sign*s.value>=this.sign*this.value?1e9:this.sign*s.value-2):e+(s?.visits??0);return[...this.branches].sort((e,s)=>t(s)-t(e)).map(({line:e})=>e)}};var ge=.2,be=50,ye=.1,ve={isWithin:n=>n.over,result:({winner:n},t)=>n===null?0:n===t?1:-1,tick(){}};function Wt(n,t,e){let s=new K(t,t.toPlay,n.sampling.narrow),
o=s.expand(n),r=()=>{let f=s.branches.filter(({node:l})=>l),w=E(f,({visits:l})=>l),p=E(f,({prior:l,node:d})=>l*(d?.value??0))/E(f,({prior:l})=>l),b=(s.guess+w*p)/
(1+w),y=ge*(be+Math.max(...f.map(({visits:l})=>l))),S=[...o];for(let{line:l,node:d}of s.branches)S[l]+=y*(d?.value??b);return S},i=s.branches,a=o,c=f=>i=[...i].
sort((w,p)=>a[p.line]-a[w.line]).slice(0,f),h=Math.min(e,Math.max(2,Math.round(Math.sqrt(e))));for(let f=Math.max(1,Math.ceil(Math.log2(h)));f>0;f--,h=Math.ceil(
h/2)){c(h);let w=Math.min(Math.max(1,Math.floor(e/(f*h))),Math.floor(e/h));for(let p=0;p<w;p++)for(let b of i)s.visit(n,ve,b);e-=w*h,a=r()}let m=a[c(1)[0].line];
return a.map(f=>f>m?m-ye:f)}var Ee=60,Se=1e-4,xe={narrow:!0,temperature:0,variety:0,greed:0,caution:0,lapse:0};function Vt(n){let t=s=>(s=Math.imul(s^s>>>16,2246822507),s=Math.imul(s^s>>>13,
3266489909),(s^s>>>16)>>>0),e=t(n^t(n/4294967296));return()=>t(e=e+2654435769|0)/2**32}var H=class{#t;constructor(t,e,s,o=0){this.visits=o,this.header=t,this.sampling=
{...xe,...t.sampling},this.#t=Gt(e,t.shape),this.random=s}choose(t){let e=this.chances(t),s=this.random();return t.legal.find(o=>(s-=e[o])<0)??e.indexOf(Math.max(
...e))}chances(t){let{narrow:e,temperature:s,variety:o,greed:r,caution:i,lapse:a}=this.sampling;J(t);let{board:c,legal:h,moves:m}=t,f=new A(c,t.drawn),w=e&&V(t)?
f.pruned():h,p=w.length<2?[]:this.visits?Wt(this,t,this.visits):this.evaluate(t).logits,b=w.map(v=>{let R=f.isSafe(v)?r+i:f.closes(v)?r:0;return(p[v]??0)+R}),y=3*
m.length/Math.min(c.lines.length-c.drawnAtStart.length,Ee),S=Math.max(s,o*(1-y),Se),l=Math.max(...b),d=b.map(v=>Math.exp((v-l)/S)),u=E(d,v=>v),g=t.drawn.map(v=>v?
0:a/h.length);return w.forEach((v,R)=>g[v]+=(1-a)*d[R]/u),g}evaluate(t,e){J(t);let{logits:s,value:o}=this.#t(jt(new A(t.board,t.drawn),q(t)),e);return{logits:s.
map((r,i)=>t.drawn[i]?-1/0:r),value:o}}};var kt=Symbol("out of time");function X(n,t){return n=Math.imul(n^t^n>>>16,2246822507),n=Math.imul(n^n>>>13,3266489909),n^n>>>16}var z=class{keys=new Int32Array(
2*1048576);lows=new Int16Array(1048576).fill(-3e4);highs=new Int16Array(1048576).fill(3e4);deadline=1/0;nodes=0;tick(){if(++this.nodes%64===0&&performance.now()>
this.deadline)throw kt}recall(t,e,s){let o=t&1048575;return this.keys[2*o]!==t||this.keys[2*o+1]!==e?0:this.lows[o]>=s?1:this.highs[o]<s?-1:0}remember(t,e,s,o){
let r=t&1048575;return(this.keys[2*r]!==t||this.keys[2*r+1]!==e)&&(this.keys[2*r]=t,this.keys[2*r+1]=e,this.lows[r]=-3e4,this.highs[r]=3e4),o?this.lows[r]=s:this.
highs[r]=s-1,o}};var Z=0,ct=1,At=2,j=64,ut=(n,t,e)=>Math.min(n,t)|Math.max(n,t)<<8|e<<16,Q=n=>n&255,Y=n=>n>>8&255,B=n=>n>>16,mt=(n,t,e)=>n-t+Math.abs(t+e),ht=class{strings=new Int32Array(
j);count=0;boxes=0;key=0;check=0;given=0;price=0;read({strings:t,sides:e}){let s=At,o=e.map(r=>r>2?s++:Z);this.count=t.length,this.boxes=e.filter(Boolean).length,
t.forEach(({ends:r,kinds:i,length:a},c)=>{let[h,m]=i.map((f,w)=>f===_?ct:f===ot?Z:o[r[w]]);this.strings[c]=ut(h,m,a)}),this.#s()}cut(t,e){let{strings:s}=this;for(let c=0;c<
t.count;c++)s[c]=t.strings[c];this.count=t.count;let o=this.#t(e),r=Q(o),i=Y(o);this.given=B(o),this.price=r===ct?D:this.given>=U?P:0;let a=this.#e(i);if(a>=0){
let c=this.#t(a);this.given+=1+B(c),this.#e(Q(c)+Y(c)-i)}else r!==i&&this.#e(r);this.boxes=t.boxes-this.given,this.#s()}#t(t){let e=this.strings[t];return this.
strings[t]=this.strings[--this.count],e}#e(t){if(t<At)return-1;let{strings:e}=this,s=0,o=-1,r=-1;for(let c=0;c<this.count;c++){let h=+(Q(e[c])===t)+ +(Y(e[c])===
t);h&&(s+=h,r=c,o<0&&(o=c))}if(s!==2)return s===1?o:-1;let i=e[o],a=e[r];if(o===r)e[o]=ut(ct,ct,B(i)+1);else{let c=Q(i)+Y(i)-t,h=Q(a)+Y(a)-t;e[o]=ut(c,h,B(i)+1+
B(a)),this.#t(r)}return-1}#s(){let{strings:t}=this,e=0,s=0;for(let i=0;i<this.count;i++){let a=B(t[i]);Y(t[i])!==Z||a>=U?t[e++]=t[i]:(s^=1<<a)&1<<a||(this.boxes-=
2*a)}for(let i=1;i<U;i++)s&1<<i&&(t[e++]=ut(Z,Z,i));let o=0,r=0;for(let i=0;i<e;i++)o=o+X(t[i],1013904242)|0,r=r+X(t[i],1541459225)|0;this.count=e,this.key=o,this.
check=r}get isSimple(){for(let t=0;t<this.count;t++)if(Y(this.strings[t])>=At||B(this.strings[t])<U)return!1;return!0}get simpleValue(){let t=[...this.strings.subarray(
0,this.count)].sort((r,i)=>i-r),[e,s]=[Z,ct].map(r=>t.filter(i=>Q(i)===r).map(B)),o=[0];s.forEach((r,i)=>o.push(-mt(r,D,o[i])));for(let r of e)o[0]=-mt(r,P,o[0]),
s.forEach((i,a)=>{o[a+1]=Math.max(-mt(r,P,o[a+1]),-mt(i,D,o[a]))});return o[s.length]}};var Oe=1024,Ne=1024,Ht=2048,Yt=4096,pt=class{table=new z;#t=new ht;#e=x(j).map(()=>x(j).map(()=>new ht));#s=x(j).map(()=>new Int32Array(j));#r=new Int32Array(Yt);size(t){
return this.#n(t).chains.strings.length}reaches(t,e){let{chains:s,boxes:o,price:r}=this.#n(t);return this.#t.read(s),Object.assign(this.#t,{given:o,price:r}),this.#o(
this.#t,e,0)}#n({board:t,drawn:e}){let s=new A(t,e),{boxes:o,price:r,drawnAfter:i}=s.offer;return{chains:o?new A(t,i):s,boxes:o,price:r}}#o(t,e,s){let{given:o,price:r}=t;
return r&&o-r>=e?!0:this.#i(t,e-o,s)||r>0&&!this.#i(t,o-2*r-e+1,s)}#i(t,e,s){let{table:o}=this,{key:r,check:i,boxes:a,count:c,strings:h}=t;if(e+=e+a&1,e>a||e<=-a)
return e<=-a;let m=o.recall(r,i,e);if(m)return m>0;if(o.tick(),t.isSimple)return o.remember(r,i,e,t.simpleValue>=e);let f=this.#e[s],w=this.#s[s],p=0;for(let b=0;b<
c;b++){let y=f[b];if(y.cut(t,b),y.price&&y.price-y.given<e)continue;let S=o.recall(y.key,y.check,1-e-y.given);if(S>0)continue;if(S<0&&!y.price)return o.remember(
r,i,e,!0);let d=(Oe*y.count+Ne*y.given-this.#r[Xt(h[b],s)])*j+b,u=p++;for(;u&&w[u-1]>d;u--)w[u]=w[u-1];w[u]=d}for(let b=0;b<p;b++){let y=w[b]&j-1,S=Xt(h[y],s),l=!this.#o(
f[y],1-e,s+1);if(this.#r[S]+=(l?Ht:-Ht)-this.#r[S]>>5,l)return o.remember(r,i,e,!0)}return o.remember(r,i,e,!1)}},Xt=(n,t)=>X(n,t&1)&Yt-1;var dt=class{table=new z;size(t){return t.legal.length}reaches({board:t,drawn:e,legal:s,rules:o},r){let{table:i}=this,a=[...e],c=[...t.cellLines.map(l=>E(l,d=>!e[d])),
-1],h=o.misere?-1:1,[m,f]=[1013904242,1541459225].map(l=>e.map((d,u)=>X(u,l))),w=l=>Math.min(...t.lineCells[l].map(d=>c[d]<0?4:c[d])),p=s.sort((l,d)=>w(d)-w(l)),
b=(l,d,u,g)=>{if(l+=l+d&1,l>d||l<=-d)return l<=-d;let v=i.recall(u,g,l);if(v)return v>0;i.tick();for(let R of[!o.misere,o.misere])for(let M of p){let[L,tt]=t.lineCells[M],
T=+(c[L]===1)+ +(c[tt]===1);if(a[M]||T>0!==R)continue;a[M]=!0,c[L]--,c[tt]--;let et=T>0&&o.extraTurn,st=l-h*T,rt=b(et?st:1-st,d-T,u^m[M],g^f[M])===et;if(c[L]++,
c[tt]++,a[M]=!1,rt)return i.remember(u,g,l,!0)}return i.remember(u,g,l,!1)},[y,S]=[m,f].map(l=>p.reduce((d,u)=>d^l[u],0));return b(r,E(c,l=>l>0),y,S)}};var ke={leaf:16,easy:22,reach:34},Ae={leaf:11,easy:15,reach:24},wt=class{constructor(t){this.search=V(t)?new pt:new dt,this.sizes=V(t)?ke:Ae}stopAt(t){this.search.
table.deadline=t}tick=()=>this.search.table.tick();isWithin(t,e){return this.search.size(t)<=this.sizes[e]}secures(t,e,s){return e!==t.toPlay?!this.secures(t,t.
toPlay,1-s):this.search.reaches(t,s-q(t)*(t.rules.misere?-1:1))}result(t,e){return this.secures(t,e,1)?1:this.secures(t,e,0)?0:-1}};var Me=.35,qt=144,Te=8,$e=2,Tt=class{#t;#e=null;constructor(t){k(t instanceof H,"An expert's player","one from loadPlayer",t),this.#t=t}choose(t,e={}){Jt(e),J(t);
let s=at(t);return s.length===1?s[0]:this.analyse(t,e).line}analyse(t,e={}){let s=performance.now(),o=Jt(e);J(t);let r=this.#s(t);r.stopAt(s+o);let i=new K(t,t.
toPlay),a=t.board.cells.length-t.score[0]-t.score[1];Mt(()=>i.expand(this.#t,a>qt?r.tick:void 0));let c=Math.max(-1,Math.min(1,q(t)*(t.rules.misere?-1:1)/a))*Nt;
if(!i.branches.length)return{line:Ie(t),chance:(1+c)/2,exact:!1};let h=r.isWithin(t,"reach"),m=s+o*(r.isWithin(t,"easy")?0:h?Me:1);Mt(()=>{for(let p=performance.
now();!i.proven&&p+$e*(p-s)/i.visits<m;p=performance.now())i.visit(this.#t,r)});let f=i.proven?1:Math.min(1,qt/a)**Te,w={line:i.ranking[0],chance:(1+f*i.value+(1-
f)*c)/2,exact:i.proven};return h&&Mt(()=>Re(t,i.ranking,r,w)),w}#s(t){let e=String([t.board.name,t.rules.misere,t.rules.extraTurn]);return this.#e?.variant!==e&&
(this.#e={variant:e,solver:new wt(t)}),this.#e.solver}};function Re(n,t,e,s){let o=(a,c)=>{let h=n.copy();return h.draw(a),e.secures(h,n.toPlay,c)},r=-1;for(let a of t){
if(r<0&&!s.exact&&(s.line=a),o(a,1))r=1;else if(r<0&&o(a,0))r=0;else continue;if(s.line=a,s.chance=Math.max(s.chance,.5),r===1)break}Object.assign(s,{line:r<0?t[0]:
s.line,chance:(1+r)/2,exact:!0});let i=r;for(;!o(s.line,i);)i--;for(let a of new Set([s.line,...t]))for(;o(a,i+1);i++)s.line=a}function Ie(n){let t=new A(n.board,
n.drawn),e=new Map(t.strings.flatMap(({lines:o,length:r})=>o.map(i=>[i,r]))),s=o=>t.closes(o)?n.rules.misere?1/0:-1:e.get(o)??0;return at(n).reduce((o,r)=>s(r)<
s(o)?r:o)}function Mt(n){try{n()}catch(t){if(t!==kt)throw t}}function Jt(n){let{milliseconds:t}=W(n,{milliseconds:500});return k(Number.isFinite(t)&&t>0,"millis\
econds","a number above 0",t),t}var Kt=3,Le=32,$t=8,Rt=n=>typeof n=="string"||n instanceof URL,Zt=n=>Rt(n)&&!/^data:/.test(String(n))?n:"The file";function It(n,t){return(Rt(n)&&!/^(data|blob):/.
test(String(n))?String(n):import.meta.url).replace(/[^/\\?]*(\?.*)?$/,`${t}$1`)}async function Qt(n,t){let e=await globalThis.crypto?.subtle?.digest("SHA-256",await new Blob(
n).arrayBuffer()),s=o=>o.toString(16).padStart(2,"0");return!!e&&Array.from(new Uint8Array(e),s).join("")!==t}async function Ce(n){if(ArrayBuffer.isView(n))return new Uint8Array(
n.buffer,n.byteOffset,n.byteLength);if(/ArrayBuffer]$/.test(Object.prototype.toString.call(n)))return new Uint8Array(n);if(!Rt(n))throw new Error(`Give a tier's\
 bytes, or its URL, not ${N(n)}.`);let t=globalThis.process?.getBuiltinModule?.("node:fs/promises");if(t&&!/^(https?|data|blob):/i.test(String(n)))return t.readFile(
String(n).startsWith("file:")?new URL(n):n);let e=await fetch(n);if(!e.ok)throw new Error(`Cannot fetch ${n}: ${e.status} ${e.statusText}.`);return new Uint8Array(
await e.arrayBuffer())}function _e(n){let t=new TextDecoder().decode(n.subarray(0,200));return/^\s*</.test(t)?", but an HTML page. Check its URL: some servers s\
end a page in place of a missing file":t.startsWith("version https://git-lfs")?", but a Git LFS pointer. Fetch the file with git lfs pull":""}async function zt(n){
let t=await Ce(n),e=p=>new Error(`${Zt(n)} ${p}.`),s=p=>e(`is damaged: ${p}. Use another copy`),o=p=>{try{return Object(JSON.parse(p))}catch{throw s("its header\
 is cut short or garbled")}},r=new DataView(t.buffer,t.byteOffset,t.byteLength);if(t[$t]!==123)throw e(`is not a safetensors file${_e(t)}`);let i=$t+Number(r.getBigUint64(
0,!0)),{__metadata__:a,...c}=o(new TextDecoder().decode(t.subarray($t,i)));if(typeof a?.doublecross!="string")throw e("is not a doublecross checkpoint or tier");
let h=o(a.doublecross);if(h.version>Kt)throw e(`has format version ${h.version}, and this module reads up to ${Kt}. Export it again with --web`);if(!(h.version>=
1))throw e("has no valid format version");if(h.shares&&!/^\w[\w.-]*$/.test(h.shares.file))throw s("it shares its weights with no file");if(!h.shape)throw e("hol\
ds a custom network, which runs only in Python or as ONNX");let m=p=>{let[b,y]=[0,1].map(S=>i+c[p]?.data_offsets?.[S]);if(!(i<=b&&b<=y&&y<=t.length))throw s("it\
 is cut short");return new Uint8Array(t.subarray(b,y))},f=Object.keys(c).sort().map(m);if(await Qt([a.doublecross,...f],a.sha256))throw s("its checksum is wrong");
if(!(h.shape.rounds>=1&&h.shape.rounds<=Le))throw s("its shape is impossible");return{header:h,tensors:(p,...b)=>{let{dtype:y,shape:S,data_offsets:l}=c[`network\
.${p}`]??{},d=b.reduce((u,g)=>u*g,Float32Array.BYTES_PER_ELEMENT);if(y!=="F32"||String(S)!==String(b)||l[1]-l[0]!==d)throw s(`${p} is missing, or has the wrong \
shape or type`);return new Float32Array(m(`network.${p}`).buffer)},values:f}}async function Lt(n){let t=await zt(n),{shares:e}=t.header;if(!e)return t;let s=r=>{
throw new Error(`${Zt(n)} shares its weights with ${e.file}. ${r} Keep the two together, or export with --no-share.`)},o=await zt(It(n,e.file)).catch(r=>s(r.message));
return await Qt(o.values,e.sha256)&&s("That file has changed."),{...o,header:{...t.header,shares:null}}}var Ue=64,te=4096;async function Pe(n,t={}){let e=W(t,{seed:void 0,level:void 0,visits:void 0}),s=e.level==="master",{seed:o,visits:r=s?Ue:0}=e,i=s?"hard":e.level;
k(Number.isInteger(r)&&r>=0&&r<=te,"visits",`a whole number from 0 to ${te}`,r),k(o===void 0||Number.isSafeInteger(o),"seed","a whole number",o);let a=typeof i==
"number"?`level${i}`:String(i);k(i===void 0||/^(easy|medium|hard|level([1-9]|10))$/.test(a),"level",'1 to 10, "easy", "medium", "hard" or "master"',i);let{header:c,
tensors:h}=await Lt(n),m=c.card?.levels?.[a];return m?c={...c,sampling:m,card:{tier:a}}:i!==void 0&&({header:c,tensors:h}=await Lt(It(n,`${a}.safetensors`)).catch(
f=>{throw new Error(`${a} is not in that file, nor in one beside it. Export it again with --web. ${f.message}`)})),new H(c,h,o===void 0?Math.random:Vt(o),r)}export{Tt as Expert,lt as Game,H as Player,Pe as loadPlayer};
